find_package(CLI11 REQUIRED)
find_path(ASIO_INCLUDE_DIR asio.hpp REQUIRED)

add_executable(orrery-bench EXCLUDE_FROM_ALL main.cpp with_orrery.cpp with_asio.cpp)
target_include_directories(orrery-bench SYSTEM PRIVATE ${ASIO_INCLUDE_DIR})
target_link_libraries(orrery-bench PRIVATE orrery orrery_host CLI11::CLI11)
# Asio 1.22 does not notice by itself that clang has coroutines.
target_compile_definitions(orrery-bench PRIVATE ASIO_HAS_CO_AWAIT ASIO_HAS_STD_COROUTINE)
