cmake_minimum_required(VERSION 3.22)
project(RegOpt VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Confines CUDA register optimisation to marked regions")

option(REGOPT_WERROR "Treat compiler warnings as errors" OFF)
option(REGOPT_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_package(LLVM 22.1 CONFIG REQUIRED HINTS /usr/lib/llvm-22)
find_package(Clang 22.1 CONFIG REQUIRED HINTS ${LLVM_INSTALL_PREFIX})

add_subdirectory(lib)
add_subdirectory(tool)
if(REGOPT_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
