# Built as the rest of the project is, so that lessons get its warnings and sanitizers.
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tutorials/*/lesson.cpp)
set(lessons)
foreach(source IN LISTS sources)
  get_filename_component(folder ${source} DIRECTORY)
  get_filename_component(name ${folder} NAME)
  add_executable(lesson_${name} ${source})
  target_link_libraries(lesson_${name} PRIVATE orrery)
  list(APPEND lessons lesson_${name})
endforeach()

if(ORRERY_COMMAND)
  orrery_test(tutorials SOURCES lessons_test.cpp readme.cpp provider_test.cpp
              LIBRARIES orrery orrery_replay DEPENDS orrery-command ${lessons} TIMEOUT 900)
  target_include_directories(tutorials_test PRIVATE ${PROJECT_SOURCE_DIR}/tutorials)
endif()

if(ORRERY_EXAMPLES)
  get_directory_property(examples DIRECTORY ${PROJECT_SOURCE_DIR}/examples BUILDSYSTEM_TARGETS)
  orrery_test(examples SOURCES examples_test.cpp DEPENDS ${examples})
endif()
