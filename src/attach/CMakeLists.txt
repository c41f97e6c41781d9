file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(orrery_attach STATIC ${sources})
target_link_libraries(orrery_attach PUBLIC orrery_host orrery_replay Threads::Threads)
