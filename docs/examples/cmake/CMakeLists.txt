# cmake -B build -DCMAKE_PREFIX_PATH=<where regopt is installed or built>
# cmake --build build
cmake_minimum_required(VERSION 3.22)
set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "The GPUs to build for")
project(Explosion LANGUAGES CUDA)

find_package(RegOpt REQUIRED)

add_executable(explosion ../explosion.cu)
regopt_enable(explosion)
