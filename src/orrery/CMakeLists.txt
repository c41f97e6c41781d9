find_path(ASIO_INCLUDE_DIR asio.hpp REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(orrery STATIC ${sources})
add_library(orrery::orrery ALIAS orrery)
target_compile_features(orrery PUBLIC cxx_std_20)
target_include_directories(orrery PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
target_include_directories(orrery SYSTEM PRIVATE ${ASIO_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
target_link_libraries(orrery PUBLIC fmt::fmt Threads::Threads)
