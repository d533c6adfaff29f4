include(CheckCXXSourceCompiles)
set(flags -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
list(JOIN flags " " CMAKE_REQUIRED_FLAGS)
check_cxx_source_compiles([[extern "C" int LLVMFuzzerTestOneInput() { return 0; }]]
                          REGOPT_HAVE_LIBFUZZER)
if(NOT REGOPT_HAVE_LIBFUZZER)
  return()
endif()

# The grammar is compiled again here, with coverage.
add_executable(regopt-fuzz-grammar
  GrammarFuzzer.cpp ${PROJECT_SOURCE_DIR}/lib/Directive/Grammar.cpp)
target_compile_options(regopt-fuzz-grammar PRIVATE ${flags})
target_link_options(regopt-fuzz-grammar PRIVATE ${flags})
target_link_libraries(regopt-fuzz-grammar PRIVATE RegOptTarget RegOptStaticClang)
