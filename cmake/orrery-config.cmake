# Read by find_package(orrery). It gives the targets orrery::orrery and orrery::explore.
include(CMakeFindDependencyMacro)
find_dependency(fmt)
find_dependency(Threads)
find_dependency(OpenSSL 3)
include(${CMAKE_CURRENT_LIST_DIR}/orrery-targets.cmake)
