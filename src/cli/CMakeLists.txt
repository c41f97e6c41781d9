find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# `orrery run` compiles without CMake, so the command is told how the library was built.
string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
separate_arguments(compile_flags UNIX_COMMAND "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${config}}")
separate_arguments(link_flags UNIX_COMMAND "${CMAKE_EXE_LINKER_FLAGS}")
get_target_property(fmt_includes fmt::fmt INTERFACE_INCLUDE_DIRECTORIES)
get_target_property(fmt_library fmt::fmt LOCATION)
cmake_path(GET fmt_library PARENT_PATH fmt_folder)
list(TRANSFORM fmt_includes APPEND /fmt OUTPUT_VARIABLE library_folders)
list(APPEND library_folders ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES} ${PROJECT_SOURCE_DIR}/src/orrery)
list(TRANSFORM fmt_includes PREPEND -I)
list(APPEND compile_flags ${fmt_includes} -std=c++20 -pthread)
list(APPEND link_flags -L${fmt_folder} -Wl,-rpath,${fmt_folder} -lfmt
     # A program that uses neither TLS nor files then starts without loading their libraries.
     -Wl,--as-needed ${OPENSSL_SSL_LIBRARY} ${OPENSSL_CRYPTO_LIBRARY} ${URING_LIBRARY} -Wl,--no-as-needed)
foreach(words IN ITEMS compile_flags link_flags library_folders)
  list(JOIN ${words} ")word\", R\"word(" ${words})  # as raw string literals
endforeach()
string(COMPARE EQUAL ${CMAKE_CXX_COMPILER_ID} Clang is_clang)
configure_file(build_settings.hpp.in generated/cli/build_settings.hpp @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(orrery_cli STATIC ${sources})
target_include_directories(orrery_cli PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(orrery_cli PUBLIC orrery_attach orrery_teach PRIVATE nlohmann_json::nlohmann_json)
orrery_precompile(orrery_cli <filesystem>)

add_executable(orrery-command main.cpp)
set_target_properties(orrery-command PROPERTIES OUTPUT_NAME orrery)
target_link_libraries(orrery-command PRIVATE orrery_learn CLI11::CLI11)
