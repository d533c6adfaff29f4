# Copies Clang's own headers (stddef.h, the CUDA wrappers, the intrinsics of
# this processor) to lib/regopt/clang, where regopt looks for them.
set(from ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include)
if(NOT EXISTS ${from}/stddef.h)
  message(FATAL_ERROR "Clang's resource headers are not in ${from}")
endif()

set(foreign altivec amdgpu andes hexagon hvx larch lasx lsx opencl ppc_ riscv
            s390 sifive vecintrin velintrin wasm zos_ __clang_hip __clang_spirv
            fuzzer module orc profile sanitizer xray)
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  list(APPEND foreign arm)
endif()
list(JOIN foreign "|" foreign)

file(GLOB headers RELATIVE ${from} ${from}/*)
list(FILTER headers EXCLUDE REGEX "^(${foreign})")
list(TRANSFORM headers PREPEND ${from}/)
file(COPY ${headers} DESTINATION ${PROJECT_BINARY_DIR}/lib/regopt/clang/include)
