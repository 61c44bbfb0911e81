file(GLOB api_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
add_library(libsluice SHARED ${api_sources})
target_link_libraries(libsluice PRIVATE core)
target_include_directories(libsluice INTERFACE $<INSTALL_INTERFACE:include>)
set_target_properties(libsluice PROPERTIES OUTPUT_NAME sluice EXPORT_NAME sluice
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
# GLib keeps pointers to our error domains for good, so dlclose must not unmap them.
target_link_options(libsluice PRIVATE LINKER:-z,nodelete)

# Each path is relative, so that an installation can be moved.
include(CMakePackageConfigHelpers)
configure_file(${CMAKE_CURRENT_LIST_DIR}/sluice.pc.in generated/sluice.pc @ONLY)
write_basic_package_version_file(generated/sluice-config-version.cmake
  COMPATIBILITY SameMinorVersion)
install(TARGETS libsluice EXPORT sluice-config LIBRARY DESTINATION lib COMPONENT library)
install(FILES include/sluice.h DESTINATION include COMPONENT library)
install(FILES ${PROJECT_BINARY_DIR}/generated/sluice.pc DESTINATION lib/pkgconfig COMPONENT library)
install(EXPORT sluice-config NAMESPACE sluice:: DESTINATION lib/cmake/sluice COMPONENT library)
install(FILES ${PROJECT_BINARY_DIR}/generated/sluice-config-version.cmake
  DESTINATION lib/cmake/sluice COMPONENT library)

# Deferred, as it needs the other modules' sources and the test programs.
cmake_language(DEFER CALL include cmake/library_tests.cmake)
