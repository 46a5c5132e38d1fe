include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/stillframe)

install(TARGETS stillframe EXPORT stillframe INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
foreach(module IN LISTS STILLFRAME_MODULES)
  install(DIRECTORY ${module}/include/ TYPE INCLUDE)
endforeach()
install(EXPORT stillframe NAMESPACE stillframe:: FILE stillframe-targets.cmake
        DESTINATION ${package_dir})

configure_package_config_file(cmake/stillframe-config.cmake.in stillframe-config.cmake
                              INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(stillframe-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/stillframe-config.cmake
              ${PROJECT_BINARY_DIR}/stillframe-config-version.cmake
        DESTINATION ${package_dir})
