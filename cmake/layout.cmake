# Lays the build tree out like an installation, so the programs find their files in one way only:
#   bin/  include/orrery/  lib/liborrery.a  share/orrery/tutorials/
include(GNUInstallDirs)
if(ORRERY_COMMAND AND IS_ABSOLUTE ${CMAKE_INSTALL_LIBDIR})
  message(FATAL_ERROR "CMAKE_INSTALL_LIBDIR must be relative to the prefix, such as lib64.")
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Links rather than copies, so an edit to a lesson or a header is seen with no build in between.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include ${PROJECT_BINARY_DIR}/share/orrery)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/orrery ${PROJECT_BINARY_DIR}/include/orrery SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/tutorials ${PROJECT_BINARY_DIR}/share/orrery/tutorials
     SYMBOLIC)
