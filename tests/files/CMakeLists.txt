file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
orrery_test(runtime_files SOURCES ${sources} LIBRARIES orrery orrery_replay)

if(ORRERY_EXAMPLES)
  orrery_test(file_examples SOURCES examples.cpp DEPENDS example_copy_file example_watch_dir)
endif()
