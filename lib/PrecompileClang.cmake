# Clang's headers take ten times as long to compile as a file that uses them,
# so the targets that need them share one precompiled header.
function(regopt_precompile_clang target)
  get_property(first GLOBAL PROPERTY REGOPT_PRECOMPILED_IN)
  if(first)
    target_precompile_headers(${target} REUSE_FROM ${first})
  else()
    set_property(GLOBAL PROPERTY REGOPT_PRECOMPILED_IN ${target})
    target_precompile_headers(${target} PRIVATE
      <clang/AST/ASTConsumer.h> <clang/AST/ASTContext.h> <clang/AST/Attr.h>
      <clang/AST/DeclTemplate.h> <clang/AST/DynamicRecursiveASTVisitor.h>
      <clang/AST/ExprCXX.h> <clang/AST/StmtCXX.h> <clang/Analysis/CFG.h>
      <clang/Frontend/CompilerInstance.h> <clang/Frontend/FrontendAction.h>
      <clang/Lex/Preprocessor.h> <clang/Sema/Sema.h>)
  endif()
  # With a time stamp inside, ccache could never reuse what depends on it.
  target_compile_options(${target} PRIVATE
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endfunction()
