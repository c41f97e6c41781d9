orrery_test(setup SOURCES install_test.cpp run_script_test.cpp DEPENDS orrery-programs)
target_compile_definitions(setup_test PRIVATE
  ORRERY_CMAKE="${CMAKE_COMMAND}"
  ORRERY_GENERATOR="${CMAKE_GENERATOR}"
  ORRERY_COMPILER="${CMAKE_CXX_COMPILER}"
  ORRERY_FLAGS="${CMAKE_CXX_FLAGS}"
  ORRERY_LIBDIR="${CMAKE_INSTALL_LIBDIR}")
