# Picks a compiler that gets coroutines right, and refuses one that is known not to.

# Call before project(). A compiler that the user named, in any of CMake's ways, is left alone.
function(orrery_choose_compiler)
  if(CMAKE_CXX_COMPILER OR CMAKE_TOOLCHAIN_FILE OR NOT "$ENV{CXX}" STREQUAL "")
    return()
  endif()
  file(STRINGS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/compilers.txt names REGEX "^[^#]")
  find_program(compiler NAMES ${names} NO_CACHE)
  if(compiler)
    set(CMAKE_CXX_COMPILER ${compiler} CACHE FILEPATH "C++ compiler")
  endif()
endfunction()

function(orrery_check_compiler)
  set(version ${CMAKE_CXX_COMPILER_VERSION})
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND version VERSION_LESS 13)
    message(FATAL_ERROR
      "GCC ${version} compiles coroutines wrongly, and without a warning: it destroys some "
      "temporaries of a co_await expression twice.\n"
      "Install Clang 19 or GCC 13, or a newer one (on Debian 12: apt install clang-19). Then "
      "delete ${CMAKE_BINARY_DIR} and configure again with -DCMAKE_CXX_COMPILER=clang++-19.")
  elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND version VERSION_LESS 19)
    message(WARNING "Clang ${version} is not supported: Orrery asks for 19 or newer.")
  endif()
endfunction()
