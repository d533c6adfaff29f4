# The plugin takes Clang and LLVM from the compiler that loads it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(RegOptPlugin MODULE ${sources})
set_target_properties(RegOptPlugin PROPERTIES PREFIX "" OUTPUT_NAME RegOpt)
target_link_libraries(RegOptPlugin PRIVATE RegOptRewrite RegOptToolchain RegOptBuild)
target_link_options(RegOptPlugin PRIVATE
  LINKER:--gc-sections LINKER:--exclude-libs,ALL)
regopt_precompile_clang(RegOptPlugin)
install(TARGETS RegOptPlugin LIBRARY DESTINATION lib)
add_library(RegOpt::plugin ALIAS RegOptPlugin)
