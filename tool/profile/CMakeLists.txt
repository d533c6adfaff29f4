# The library that `--run` has the driver load into the user's program. It needs
# CUPTI's headers to build, and finds CUPTI and the driver at run time.
find_package(CUDAToolkit QUIET)
find_path(REGOPT_CUPTI_INCLUDE_DIR cupti.h HINTS ${CUDAToolkit_INCLUDE_DIRS}
          ${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include)
if(NOT REGOPT_CUPTI_INCLUDE_DIR)
  message(STATUS "No CUDA toolkit with CUPTI: `--run` will not work")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(RegOptProfiler MODULE ${sources})
target_include_directories(RegOptProfiler SYSTEM PRIVATE
  ${REGOPT_CUPTI_INCLUDE_DIR} ${REGOPT_CUDA_INCLUDE_DIR})
find_package(Threads REQUIRED)
target_link_libraries(RegOptProfiler PRIVATE
  RegOptOptions Threads::Threads ${CMAKE_DL_LIBS})
# It shares a process with code built by any compiler, and its thread and exit
# handler must outlive a dlclose.
target_link_options(RegOptProfiler PRIVATE
  -static-libstdc++ -static-libgcc LINKER:--gc-sections LINKER:-z,nodelete
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
set_target_properties(RegOptProfiler PROPERTIES OUTPUT_NAME RegOptProfile)
install(TARGETS RegOptProfiler LIBRARY DESTINATION lib)
