find_path(URING_INCLUDE_DIR liburing.h REQUIRED)
find_library(URING_LIBRARY uring REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(orrery STATIC ${sources})
add_library(orrery::orrery ALIAS orrery)
target_compile_features(orrery PUBLIC cxx_std_20)
target_include_directories(orrery PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
target_include_directories(orrery SYSTEM PRIVATE ${URING_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
target_link_libraries(orrery PUBLIC fmt::fmt Threads::Threads PRIVATE OpenSSL::SSL ${URING_LIBRARY})
orrery_precompile(orrery <memory_resource> <stop_token>)

# A program should link, and load, only what it uses: most need neither OpenSSL nor liburing. One
# object for several files would bring them along.
target_link_options(orrery INTERFACE LINKER:--as-needed)
if(NOT CMAKE_BUILD_TYPE STREQUAL Debug)
  set_target_properties(orrery PROPERTIES UNITY_BUILD OFF)
endif()
