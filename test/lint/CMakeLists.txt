# build.sh loads it into clang-tidy, which brings Clang and LLVM.
add_library(RegOptOwnCodeOnly MODULE OwnCodeOnly.cpp)
target_link_libraries(RegOptOwnCodeOnly PRIVATE RegOptOptions)
regopt_precompile_clang(RegOptOwnCodeOnly)
