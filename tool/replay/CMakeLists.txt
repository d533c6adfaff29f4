# The library that `regopt tune` has the driver load into the user's program.
# It needs CUPTI's headers to build, and loads CUPTI itself at run time.
find_package(CUDAToolkit 12.4 QUIET)
find_path(REGOPT_CUPTI_INCLUDE_DIR cupti.h HINTS ${CUDAToolkit_INCLUDE_DIRS}
          ${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include)
if(NOT TARGET CUDA::cuda_driver OR NOT REGOPT_CUPTI_INCLUDE_DIR)
  message(STATUS "No CUDA toolkit with CUPTI: `regopt tune` will not work")
  return()
endif()

set(shared ${PROJECT_SOURCE_DIR}/lib/Replay)
add_custom_command(OUTPUT Kernels.ptx
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -ptx -arch=compute_75 -std=c++17
          -I${PROJECT_SOURCE_DIR}/lib ${CMAKE_CURRENT_SOURCE_DIR}/Kernels.cu
          -o Kernels.ptx
  DEPENDS Kernels.cu Difference.h ${shared}/Forgiving.h ${shared}/Marks.h)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(RegOptInjection MODULE ${sources}
  ${shared}/Comparer.cpp ${shared}/CubinSymbols.cpp ${shared}/Queues.cpp)
regopt_embed(RegOptInjection ${CMAKE_CURRENT_BINARY_DIR}/Kernels.ptx)
target_include_directories(RegOptInjection SYSTEM PRIVATE ${REGOPT_CUPTI_INCLUDE_DIR})
target_link_libraries(RegOptInjection PRIVATE
  RegOptOptions CUDA::cuda_driver ${CMAKE_DL_LIBS})
# It shares a process with code built by any compiler, and must find the real
# driver and never the toolkit's stub.
target_link_options(RegOptInjection PRIVATE
  -static-libstdc++ -static-libgcc LINKER:--gc-sections
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
set_target_properties(RegOptInjection PROPERTIES
  OUTPUT_NAME RegOptReplay SKIP_BUILD_RPATH ON)
install(TARGETS RegOptInjection LIBRARY DESTINATION lib)
