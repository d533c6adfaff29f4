file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(regopt-random ${sources})
target_link_libraries(regopt-random PRIVATE RegOptOptions)
