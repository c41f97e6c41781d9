find_package(nlohmann_json REQUIRED)

orrery_test(explain
  SOURCES deadlock_test.cpp mistakes_test.cpp drops_test.cpp why_test.cpp explore_test.cpp
          diff_test.cpp export_test.cpp
  LIBRARIES orrery_explore orrery_replay orrery_random_programs nlohmann_json::nlohmann_json)

if(ORRERY_COMMAND AND ORRERY_EXAMPLES)
  add_executable(explain_subject subject.cpp)
  target_link_libraries(explain_subject PRIVATE orrery)

  file(GLOB lessons CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/tutorials
       ${PROJECT_SOURCE_DIR}/tutorials/*/lesson.cpp)
  list(TRANSFORM lessons REPLACE "(.*)/lesson.cpp" "lesson_\\1")
  get_directory_property(examples DIRECTORY ${PROJECT_SOURCE_DIR}/examples BUILDSYSTEM_TARGETS)
  orrery_test(explain_commands SOURCES commands_test.cpp innocence_test.cpp ../cli/desk.cpp
    LIBRARIES orrery_replay nlohmann_json::nlohmann_json
    DEPENDS orrery-command explain_subject ${lessons} ${examples} TIMEOUT 900)
  target_compile_definitions(explain_commands_test PRIVATE ORRERY_LIBDIR="${CMAKE_INSTALL_LIBDIR}")
endif()
