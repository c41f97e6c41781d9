# These attach to their own process, and so also run under ThreadSanitizer.
orrery_test(runtime_live SOURCES watch_test.cpp control_test.cpp flight_test.cpp
  LIBRARIES orrery orrery_attach orrery_random_programs)

add_executable(live_subject subject.cpp)
target_link_libraries(live_subject PRIVATE orrery)

if(ORRERY_COMMAND)
  find_package(nlohmann_json REQUIRED)
  orrery_test(live
    SOURCES command_test.cpp access_test.cpp crash_test.cpp ../cli/desk.cpp
    LIBRARIES orrery_attach nlohmann_json::nlohmann_json
    DEPENDS orrery-command live_subject)
  target_compile_definitions(live_test PRIVATE ORRERY_LIBDIR="${CMAKE_INSTALL_LIBDIR}")
endif()

if(ORRERY_EXAMPLES)
  orrery_test(live_load SOURCES load_test.cpp LIBRARIES orrery_attach DEPENDS example_echo_server live_subject)
endif()
