# Read by find_package(orrery). It gives the target orrery::orrery.
include(CMakeFindDependencyMacro)
find_dependency(fmt)
find_dependency(Threads)
find_dependency(OpenSSL 3)
include(${CMAKE_CURRENT_LIST_DIR}/orrery-targets.cmake)
