orrery_test(host SOURCES host_test.cpp)
