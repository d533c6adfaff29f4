find_package(GTest CONFIG QUIET)
find_program(REGOPT_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR})
if(NOT TARGET GTest::gmock OR NOT REGOPT_LIT)
  message(WARNING "The tests are left out: they need GoogleTest, GoogleMock and "
                  "lit. -DREGOPT_TESTS=OFF silences this.")
  return()
endif()

# lit runs the unit tests too, so that one run gives one count.
file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(regopt-unit-tests ${sources})
target_compile_definitions(regopt-unit-tests PRIVATE
  REGOPT_TEST_DIR="${CMAKE_CURRENT_SOURCE_DIR}"
  REGOPT_RESOURCE_DIR="${PROJECT_BINARY_DIR}/lib/regopt/clang")
# Under NDEBUG, a cantFail that fails goes on with garbage.
target_compile_options(regopt-unit-tests PRIVATE -UNDEBUG)
target_link_libraries(regopt-unit-tests PRIVATE
  RegOptAll GTest::gmock GTest::gtest_main RegOptStaticClang)
set_target_properties(regopt-unit-tests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/unit)

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
configure_file(unit/lit.site.cfg.py.in unit/lit.site.cfg.py @ONLY)
configure_file(regopt-lit.in ${PROJECT_BINARY_DIR}/bin/regopt-lit @ONLY)
add_test(NAME lit COMMAND ${PROJECT_BINARY_DIR}/bin/regopt-lit)
