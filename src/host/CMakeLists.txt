file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(orrery_host STATIC ${sources})
target_include_directories(orrery_host PUBLIC ${PROJECT_SOURCE_DIR}/src)
