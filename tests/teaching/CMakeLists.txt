orrery_test(teach SOURCES notes_test.cpp cut_test.cpp LIBRARIES orrery_teach orrery_random_programs)

if(ORRERY_COMMAND AND ORRERY_VISUALIZER)
  orrery_test(classroom SOURCES lectures_test.cpp window_test.cpp
    LIBRARIES visualizer_test_support DEPENDS orrery-command orrery-visualizer)
endif()
