cmake_minimum_required(VERSION 3.22)

include(cmake/compiler.cmake)
orrery_choose_compiler()
project(orrery VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A C++20 async runtime that you can step through")
orrery_check_compiler()

option(ORRERY_COMMAND "Build the orrery command" ${PROJECT_IS_TOP_LEVEL})
option(ORRERY_VISUALIZER "Build the visualizer" ${PROJECT_IS_TOP_LEVEL})
option(ORRERY_EXPLORE "Build orrery::explore, for tests of your own" ${PROJECT_IS_TOP_LEVEL})
option(ORRERY_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(ORRERY_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wold-style-cast
                    -Woverloaded-virtual -Wimplicit-fallthrough
                    # GCC's version also objects to a protected destructor, in a class with friends.
                    $<$<CXX_COMPILER_ID:Clang>:-Wnon-virtual-dtor>)

include(cmake/layout.cmake)
include(cmake/precompile.cmake)

find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

# Everything but the tests.
add_custom_target(orrery-programs)

function(orrery_add_programs folder)
  add_subdirectory(${folder})
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  add_dependencies(orrery-programs orrery ${targets})
endfunction()

add_subdirectory(src/orrery)
set_target_properties(orrery PROPERTIES
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR})
if(ORRERY_COMMAND OR ORRERY_VISUALIZER OR ORRERY_EXPLORE OR ORRERY_TESTS)
  add_subdirectory(src/replay)
  add_subdirectory(src/host)
  add_subdirectory(src/attach)
  add_subdirectory(src/teach)
endif()
if(ORRERY_EXPLORE OR ORRERY_TESTS)
  orrery_add_programs(src/explore)
endif()
if(ORRERY_COMMAND)
  orrery_add_programs(src/cli)
  add_subdirectory(src/learn)
endif()
if(ORRERY_VISUALIZER)
  orrery_add_programs(visualizer)
endif()
if(ORRERY_EXAMPLES)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
  orrery_add_programs(examples)
endif()
if(ORRERY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/install.cmake)
