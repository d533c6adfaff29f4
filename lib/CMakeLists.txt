# Flags and include paths for all of regopt's own C++.
add_library(RegOptOptions INTERFACE)
target_include_directories(RegOptOptions INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(RegOptOptions SYSTEM INTERFACE
                           ${LLVM_INCLUDE_DIRS} ${CLANG_INCLUDE_DIRS})
target_compile_options(RegOptOptions INTERFACE
  -Wall -Wextra -Wno-missing-field-initializers -fno-exceptions
  -ffunction-sections -fdata-sections $<$<BOOL:${REGOPT_WERROR}>:-Werror>)

include(Embed.cmake)
include(PrecompileClang.cmake)

# regopt_library(<Folder> <Dependency>...) builds lib/<Folder> as
# RegOpt<Folder>. It may include only its dependencies, and they have to stand
# above it, so there is no cycle. Only a program chooses how LLVM and Clang are
# linked.
function(regopt_library folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(RegOpt${folder} STATIC ${sources})
  add_custom_command(TARGET RegOpt${folder} PRE_LINK
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/${folder}
            "-DALLOWED=${ARGN}" -P ${CMAKE_CURRENT_SOURCE_DIR}/CheckEdges.cmake
    VERBATIM)
  list(TRANSFORM ARGN PREPEND RegOpt)
  foreach(dependency IN LISTS ARGN)
    if(NOT TARGET ${dependency})
      message(FATAL_ERROR "${dependency} has to stand above RegOpt${folder}")
    endif()
  endforeach()
  target_link_libraries(RegOpt${folder} PUBLIC RegOptOptions ${ARGN})
  if(folder MATCHES "^(Analysis|Frontend|Rewrite)$")
    regopt_precompile_clang(RegOpt${folder})
  endif()
endfunction()

regopt_library(Support)
regopt_library(Model Support)
regopt_library(Target Model)
regopt_library(Directive Model Target)
regopt_library(Analysis Directive Model Target)
regopt_library(Plan Model Target)
regopt_library(Emit Directive Model)
regopt_library(Frontend Analysis Directive Emit Model Support)
regopt_library(Rewrite Analysis Directive Emit Frontend Model Plan Support Target)
regopt_library(Binary Model Support Target)
regopt_library(Toolchain Model Support Target)
regopt_library(Build Binary Model Rewrite Support Target Toolchain)
regopt_library(Launcher Analysis Build Model Rewrite Support Target Toolchain)
regopt_library(Profile Model Support Toolchain)
regopt_library(Report Binary Model Support Target)
regopt_library(Explain Binary Model Report)
regopt_library(Survey Binary Build Explain Profile Report Rewrite Support Target
               Toolchain)
regopt_library(Search Binary Build Directive Frontend Model Rewrite Support Target
               Toolchain)
regopt_library(Advice Binary Model Report Search Support Target Toolchain)
regopt_library(Replay Binary Build Model Profile Search Support Toolchain)
regopt_library(Tune Binary Model Profile Replay Search Support Target
               Toolchain)

# libstdc++ 12 uses a function that it deprecates in std::stable_sort.
foreach(folder Advice Analysis Explain Plan)
  target_compile_options(RegOpt${folder} PRIVATE -Wno-deprecated-declarations)
endforeach()

file(GLOB prelude CONFIGURE_DEPENDS Emit/Prelude/*.cuh)
regopt_embed(RegOptEmit ${prelude})
regopt_embed(RegOptReport Report/page.css Report/page.js)
add_subdirectory(Toolchain/Overlay)
add_dependencies(RegOptToolchain RegOptPreload)
regopt_embed(RegOptToolchain Toolchain/Overlay/guard.h
             ${CMAKE_CURRENT_BINARY_DIR}/Toolchain/Overlay/libRegOptPreload.so)
set_source_files_properties(Toolchain/Installation.cpp PROPERTIES COMPILE_DEFINITIONS
  REGOPT_CLANG_RESOURCE_DIR="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")

# The occupancy calculator is NVIDIA's, a header of the toolkit.
# CMake asks nvcc where it stands, which a script in front of it would hide.
find_package(CUDAToolkit QUIET)
find_path(REGOPT_CUDA_INCLUDE_DIR cuda_occupancy.h REQUIRED
          HINTS ${CUDAToolkit_INCLUDE_DIR} ENV CUDA_HOME ENV CUDA_PATH
          PATH_SUFFIXES include)
target_include_directories(RegOptTarget SYSTEM PRIVATE ${REGOPT_CUDA_INCLUDE_DIR})
