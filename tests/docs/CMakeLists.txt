# Keeps docs/ true: its programs print what the pages say, and its tables match the event table.

include(gather_programs.cmake)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/README.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
orrery_gather_programs(${CMAKE_CURRENT_BINARY_DIR} programs ${pages})

add_executable(docs_programs ${CMAKE_CURRENT_BINARY_DIR}/programs.cpp)
target_link_libraries(docs_programs PRIVATE orrery orrery_explore)
foreach(program IN LISTS programs)
  add_test(NAME docs_${program}
           COMMAND ${CMAKE_COMMAND} -DPROGRAMS=$<TARGET_FILE:docs_programs> -DNAME=${program}
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/check_output.cmake)
  set_tests_properties(docs_${program} PROPERTIES TIMEOUT 60 ENVIRONMENT_MODIFICATION
                       "ORRERY_CLOCK=unset:;ORRERY_SEED=unset:;ORRERY_SCHEDULE=unset:;ORRERY_TRACE=unset:")
endforeach()

set(format_page ${PROJECT_SOURCE_DIR}/docs/trace-format.md)
add_executable(docs_format_tables format_tables.cpp)
target_link_libraries(docs_format_tables PRIVATE orrery_host fmt::fmt)
add_test(NAME docs_trace_format COMMAND docs_format_tables check ${format_page})
add_custom_target(rewrite-trace-format COMMAND docs_format_tables rewrite ${format_page} VERBATIM)
