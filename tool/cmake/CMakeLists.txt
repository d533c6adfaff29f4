# The package that find_package(RegOpt) finds, in the build folder and installed.
include(CMakePackageConfigHelpers)
set(package ${PROJECT_BINARY_DIR}/lib/cmake/RegOpt)
foreach(file RegOptConfig.cmake RegOptEnable.cmake)
  configure_file(${file} ${package}/${file} COPYONLY)
endforeach()
write_basic_package_version_file(${package}/RegOptConfigVersion.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(DIRECTORY ${package} DESTINATION lib/cmake)

# The same for a project that takes regopt in through FetchContent.
add_executable(RegOpt::regopt ALIAS regopt)
include(RegOptEnable.cmake)
