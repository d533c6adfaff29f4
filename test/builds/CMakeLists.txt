# nvrtc.cu builds the example as a user would. This target is never built: it
# puts the example in the compile database, where clang-tidy finds it.
if(EXISTS ${REGOPT_CUDA_INCLUDE_DIR}/nvrtc.h)
  add_library(RegOptNvrtcExample OBJECT EXCLUDE_FROM_ALL
              ${PROJECT_SOURCE_DIR}/docs/examples/nvrtc/jit.cpp)
  target_include_directories(RegOptNvrtcExample SYSTEM PRIVATE
                             ${REGOPT_CUDA_INCLUDE_DIR})
endif()
