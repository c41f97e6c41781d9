if(NOT ORRERY_COMMAND)
  return()
endif()

orrery_test(learn
  SOURCES exercises_test.cpp format_test.cpp student_test.cpp teacher_test.cpp ../tutorials/readme.cpp
  LIBRARIES orrery_learn
  DEPENDS orrery orrery-command
  TIMEOUT 900)
set_target_properties(learn_test PROPERTIES UNITY_BUILD ON)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  # What the sanitizers are to look at is the grader, and a few exercises take it everywhere.
  target_compile_definitions(learn_test PRIVATE ORRERY_SAMPLE_ONLY)
endif()
