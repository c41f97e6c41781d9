cmake_minimum_required(VERSION 3.22)
project(orrery VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

option(ORRERY_COMMAND "Build the orrery command" ${PROJECT_IS_TOP_LEVEL})
option(ORRERY_VISUALIZER "Build the visualizer" ${PROJECT_IS_TOP_LEVEL})
option(ORRERY_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(ORRERY_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wold-style-cast
                    -Wnon-virtual-dtor -Woverloaded-virtual -Wimplicit-fallthrough)

find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_subdirectory(src/orrery)
add_subdirectory(src/replay)
foreach(part IN ITEMS "COMMAND;src/cli" "VISUALIZER;visualizer" "EXAMPLES;examples" "TESTS;tests")
  list(GET part 0 option)
  list(GET part 1 folder)
  if(ORRERY_${option} AND EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    enable_testing()
    add_subdirectory(${folder})
  endif()
endforeach()
