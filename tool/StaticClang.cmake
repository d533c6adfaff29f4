# RegOptStaticClang links Clang and LLVM from their archives, so that a program
# runs on a machine that has neither. Name it last in target_link_libraries.
#
# Distributions export Clang's archives as depending on the shared libLLVM, and
# LLVM's as depending on Z3 and other libraries that a parser never calls. So
# this takes the files of the archives and leaves their other dependencies.
function(regopt_collect_archives result)
  set(pending ${ARGN})
  set(archives)
  while(pending)
    list(POP_FRONT pending target)
    if(NOT TARGET ${target} OR target IN_LIST archives)
      continue()
    endif()
    get_target_property(type ${target} TYPE)
    if(type STREQUAL STATIC_LIBRARY)
      list(APPEND archives ${target})
      get_target_property(needs ${target} INTERFACE_LINK_LIBRARIES)
      if(needs)
        list(APPEND pending ${needs})
      endif()
    endif()
  endwhile()
  list(TRANSFORM archives REPLACE ".+" "$<TARGET_FILE:\\0>")
  set(${result} ${archives} PARENT_SCOPE)
endfunction()

regopt_collect_archives(archives
  clangTooling LLVMFrontendDriver LLVMFrontendHLSL LLVMFrontendOpenMP
  LLVMOption LLVMPlugins LLVMProfileData LLVMWindowsDriver)
find_library(REGOPT_ZLIB NAMES libz.a z REQUIRED)
find_library(REGOPT_ZSTD NAMES libzstd.a zstd REQUIRED)
find_package(Threads REQUIRED)

add_library(RegOptStaticClang INTERFACE)
target_link_libraries(RegOptStaticClang INTERFACE
  -Wl,--start-group ${archives} -Wl,--end-group
  ${REGOPT_ZLIB} ${REGOPT_ZSTD} Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(RegOptStaticClang INTERFACE
  -Wl,--gc-sections -static-libstdc++ -static-libgcc)
