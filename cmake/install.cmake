# What `cmake --install` puts in place: the layout of layout.cmake, and the files by which other
# projects find the library. Nothing in them names the prefix, so an installation can be moved.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/orrery)

install(TARGETS orrery EXPORT orrery INCLUDES DESTINATION include)
if(TARGET orrery_explore)
  install(TARGETS orrery_explore orrery_replay orrery_host EXPORT orrery)
endif()
install(DIRECTORY src/orrery DESTINATION include FILES_MATCHING PATTERN *.hpp)
install(EXPORT orrery NAMESPACE orrery:: FILE orrery-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(orrery-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/orrery-config.cmake ${PROJECT_BINARY_DIR}/orrery-config-version.cmake
        DESTINATION ${package_folder})

file(RELATIVE_PATH prefix_from_pc /prefix/${CMAKE_INSTALL_LIBDIR}/pkgconfig /prefix)
configure_file(cmake/orrery.pc.in orrery.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/orrery.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

foreach(program IN ITEMS orrery-command orrery-visualizer)
  if(TARGET ${program})
    install(TARGETS ${program} DESTINATION bin)
  endif()
endforeach()
if(ORRERY_COMMAND)
  install(DIRECTORY tutorials DESTINATION share/orrery
          PATTERN *.orr* EXCLUDE PATTERN make-pictures EXCLUDE)
endif()
