file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
orrery_test(runtime_files SOURCES ${sources} LIBRARIES orrery orrery_replay)
