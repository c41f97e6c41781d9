find_package(nlohmann_json REQUIRED)

orrery_test(cli
  SOURCES desk.cpp compile_test.cpp inspect_test.cpp record_test.cpp run_test.cpp
  LIBRARIES nlohmann_json::nlohmann_json
  DEPENDS orrery-programs cli_subject
  TIMEOUT 600)
target_compile_definitions(cli_test PRIVATE ORRERY_LIBDIR="${CMAKE_INSTALL_LIBDIR}")

add_executable(cli_subject subject.cpp)
target_link_libraries(cli_subject PRIVATE orrery)
