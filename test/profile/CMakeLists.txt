if(NOT TARGET RegOptProfiler)
  return()
endif()

add_library(regopt-mock-cuda SHARED MockCuda.cpp)
target_include_directories(regopt-mock-cuda SYSTEM PRIVATE
  ${REGOPT_CUPTI_INCLUDE_DIR} ${REGOPT_CUDA_INCLUDE_DIR})
target_include_directories(regopt-mock-cuda PUBLIC ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(regopt-mock-cuda PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(regopt-mock-cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(regopt-mock-app MockApp.cpp)
target_link_libraries(regopt-mock-app PRIVATE regopt-mock-cuda)
add_dependencies(regopt-mock-app RegOptProfiler)
