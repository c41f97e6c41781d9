# It needs both the runtime and the reader of traces, so it is in neither.
add_library(orrery_explore STATIC explore.cpp)
add_library(orrery::explore ALIAS orrery_explore)
set_target_properties(orrery_explore PROPERTIES EXPORT_NAME explore)
target_link_libraries(orrery_explore PUBLIC orrery PRIVATE orrery_replay orrery_host)
