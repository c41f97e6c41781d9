find_package(Catch2 REQUIRED)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_library(orrery_test_support STATIC support/programs.cpp)
target_include_directories(orrery_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(orrery_test_support PUBLIC Catch2::Catch2 orrery_host)
target_compile_definitions(orrery_test_support PRIVATE
  ORRERY_SOURCE_DIR="${PROJECT_SOURCE_DIR}" ORRERY_BINARY_DIR="${PROJECT_BINARY_DIR}")
if(Catch2_VERSION VERSION_LESS 3)
  target_sources(orrery_test_support PRIVATE support/main.cpp)
  # It is the slowest file to optimise, and no test spends its time there.
  set_source_files_properties(support/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
else()
  target_link_libraries(orrery_test_support PUBLIC Catch2::Catch2WithMain)
endif()

add_library(orrery_random_programs STATIC support/random_program.cpp)
target_include_directories(orrery_random_programs PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(orrery_random_programs PUBLIC orrery)

# The tests whose names start with "runtime": all that the ThreadSanitizer build needs.
add_custom_target(orrery-runtime-tests)

# orrery_test(NAME SOURCES file... [LIBRARIES target...] [DEPENDS target...] [TIMEOUT seconds])
#
# Makes the target and program NAME_test, and the CTest test NAME. DEPENDS names the programs that
# the test runs.
function(orrery_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" TIMEOUT "SOURCES;LIBRARIES;DEPENDS")
  if(NOT test_TIMEOUT)
    set(test_TIMEOUT 300)
  endif()
  add_executable(${name}_test ${test_SOURCES})
  target_link_libraries(${name}_test PRIVATE orrery_test_support ${test_LIBRARIES})
  if(test_DEPENDS)
    add_dependencies(${name}_test ${test_DEPENDS})
  endif()
  if(name MATCHES "^runtime")
    add_dependencies(orrery-runtime-tests ${name}_test)
  else()
    # The others only drive programs and libraries, which are optimised as usual.
    target_compile_options(${name}_test PRIVATE -O0)
  endif()
  add_test(NAME ${name} COMMAND ${name}_test)
  set_tests_properties(${name} PROPERTIES TIMEOUT ${test_TIMEOUT})
endfunction()

file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM folders REPLACE "/CMakeLists.txt$" "")
if(NOT ORRERY_VISUALIZER)
  list(REMOVE_ITEM folders visualizer)
endif()
if(NOT ORRERY_COMMAND)
  list(REMOVE_ITEM folders cli setup)
endif()
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()
