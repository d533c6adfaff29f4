cmake_minimum_required(VERSION 3.22)
set(CMAKE_CUDA_ARCHITECTURES 90)
project(Consumer LANGUAGES CXX CUDA)

include(FetchContent)
FetchContent_Declare(RegOpt GIT_REPOSITORY ${REGOPT_URL} GIT_TAG main)
FetchContent_MakeAvailable(RegOpt)

add_executable(app kernel.cu)
target_compile_options(app PRIVATE --keep)
regopt_enable(app)
