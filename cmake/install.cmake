# What `cmake --install` puts under a prefix, which may be moved afterwards.
include(CMakePackageConfigHelpers)

install(TARGETS jitform EXPORT jitform INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/jitform TYPE INCLUDE)
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/jitform" RENAME copyright)
if(JITFORM_BUILD_COMMAND)
  install(TARGETS jitform_command)
endif()

# No dependency shows in the interface, so the exported target is the whole CMake package.
set(folder "${CMAKE_INSTALL_LIBDIR}/cmake/jitform")
install(EXPORT jitform NAMESPACE jitform:: DESTINATION "${folder}" FILE jitformConfig.cmake)
write_basic_package_version_file(jitformConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/jitformConfigVersion.cmake" DESTINATION "${folder}")

cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX
  BASE_DIRECTORY "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" OUTPUT_VARIABLE prefix_from_pkgconfig)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR
  BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}" OUTPUT_VARIABLE libdir_from_prefix)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR
  BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}" OUTPUT_VARIABLE includedir_from_prefix)
configure_file(cmake/jitform.pc.in jitform.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/jitform.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

# `cpack` makes a Debian package of the same files.
if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The jitform project")
  set(CPACK_PACKAGE_DESCRIPTION
    "The library, its compiler, its C and C++ headers, its CMake and pkg-config files, and the jitform command.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS tzdata)
  include(CPack)
endif()
