# The library is loaded into other people's compilers, so it takes none of the
# build's flags (a sanitizer's least of all) and does not link libstdc++.
set(CMAKE_CXX_FLAGS "")
set(CMAKE_MODULE_LINKER_FLAGS "")
set_directory_properties(PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS "")

add_library(RegOptPreload MODULE Preload.cpp)
target_compile_options(RegOptPreload PRIVATE
  -Wall -Wextra -O2 -fno-exceptions $<$<BOOL:${REGOPT_WERROR}>:-Werror>)
target_link_options(RegOptPreload PRIVATE -s LINKER:--as-needed)
target_link_libraries(RegOptPreload PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(RegOptPreload PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})


configure_file(guard.h ${PROJECT_BINARY_DIR}/lib/regopt/guard.h COPYONLY)
