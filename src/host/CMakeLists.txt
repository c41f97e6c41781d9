file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(orrery_host STATIC ${sources})
target_include_directories(orrery_host PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
target_include_directories(orrery_host SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
