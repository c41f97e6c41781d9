add_executable(visualizer_samples samples.cpp)
target_link_libraries(visualizer_samples PRIVATE orrery)

add_library(visualizer_test_support STATIC screen.cpp traces.cpp)
target_link_libraries(visualizer_test_support PUBLIC orrery_desktop orrery_test_support)
add_dependencies(visualizer_test_support visualizer_samples)

orrery_test(visualizer_panels SOURCES panels_test.cpp LIBRARIES visualizer_test_support)
orrery_test(visualizer_command SOURCES command_test.cpp LIBRARIES visualizer_test_support
  DEPENDS orrery-visualizer)
orrery_test(visualizer_window SOURCES window_test.cpp LIBRARIES visualizer_test_support
  DEPENDS orrery-visualizer)
if(ORRERY_COMMAND)
  orrery_test(visualizer_live SOURCES live_test.cpp LIBRARIES visualizer_test_support
    DEPENDS orrery-visualizer orrery-command live_subject)
endif()
