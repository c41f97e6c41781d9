file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(orrery_teach STATIC ${sources})
target_include_directories(orrery_teach SYSTEM PRIVATE ${UTF8CPP_INCLUDE_DIR})
target_link_libraries(orrery_teach PUBLIC orrery_replay orrery_host)
