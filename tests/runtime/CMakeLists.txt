file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
list(FILTER sources EXCLUDE REGEX "/allocation_test.cpp$")
orrery_test(runtime SOURCES ${sources} LIBRARIES orrery orrery_random_programs)
orrery_precompile(runtime_test <support/runtime.hpp>)

# It replaces operator new, so it is a program of its own.
orrery_test(allocation SOURCES allocation_test.cpp LIBRARIES orrery)
