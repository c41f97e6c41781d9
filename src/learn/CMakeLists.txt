find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(orrery_learn STATIC ${sources})
target_link_libraries(orrery_learn PUBLIC orrery_cli PRIVATE nlohmann_json::nlohmann_json)
# Its time goes into the compiler and the programs that it runs.
target_compile_options(orrery_learn PRIVATE -O0)
orrery_precompile(orrery_learn <filesystem>)
