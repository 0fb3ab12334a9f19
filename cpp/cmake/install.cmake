# Installs the core for find_package(mdlshape), as the target mdlshape::core.
include(CMakePackageConfigHelpers)
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/mdlshape)

install(TARGETS core EXPORT mdlshape)
install(EXPORT mdlshape NAMESPACE mdlshape:: FILE mdlshapeTargets.cmake DESTINATION ${config_folder})
install(DIRECTORY cpp/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/mdlshape
  FILES_MATCHING PATTERN "*.h" REGEX "/(bindings|cmake|tests)$" EXCLUDE)

configure_file(cpp/cmake/mdlshapeConfig.cmake.in mdlshapeConfig.cmake @ONLY)
write_basic_package_version_file(mdlshapeConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/mdlshapeConfig.cmake ${PROJECT_BINARY_DIR}/mdlshapeConfigVersion.cmake
  DESTINATION ${config_folder})
