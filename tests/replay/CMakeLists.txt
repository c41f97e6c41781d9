# These link the runtime to make real traces, so they also run under ThreadSanitizer.
file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
orrery_test(runtime_traces SOURCES ${sources} LIBRARIES orrery orrery_replay orrery_random_programs)
