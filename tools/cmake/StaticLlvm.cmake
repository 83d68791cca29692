# Defines the target StaticLlvm, if LLVM's and clang's archives are installed and link. A worker
# that holds its own copy starts in a third of the time: nothing of it is relocated or looked up,
# and no other code generator, solver or XML library is initialised.
#
# libclang comes only as a shared library, which asks for libLLVM. So the worker takes that
# library's name, and exports what libclang imports from it.

set(folder ${PROJECT_BINARY_DIR}/generated/static_llvm)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${WARPLINT_LIBCLANG})
execute_process(COMMAND ${CMAKE_NM} --dynamic --undefined-only ${WARPLINT_LIBCLANG}
                OUTPUT_VARIABLE imports)
string(REGEX MATCHALL "[A-Za-z0-9_]+@LLVM_22\\.1" imports "${imports}")
list(TRANSFORM imports REPLACE "@.*" "")
list(JOIN imports ";\n" exports)
file(CONFIGURE OUTPUT ${folder}/exports.map @ONLY CONTENT "LLVM_22.1 { global: @exports@; local: *; };")

# An index sets up every code generator, and then uses none.
set(other_targets ${imports})
list(FILTER other_targets INCLUDE REGEX "^LLVMInitialize")
list(FILTER other_targets EXCLUDE REGEX NVPTX)
list(REMOVE_ITEM imports ${other_targets})
list(TRANSFORM other_targets REPLACE ".+" "void \\0(void) {}\n")
string(CONCAT stubs ${other_targets} [[
/* Likewise the plugin Polly. This is llvm::PassPluginLibraryInfo. */
struct plugin { unsigned api; const char *name, *version; void (*extend)(void *), (*emit)(void); };
static void extend_nothing(void *builder) { (void)builder; }
struct plugin polly(void) __asm__("_Z18getPollyPluginInfov");
struct plugin polly(void) { return (struct plugin){2, "", "", extend_nothing, 0}; }
]])
file(CONFIGURE OUTPUT ${folder}/stubs.c CONTENT "${stubs}")

set(archives CodeGen Frontend Driver Options Serialization Parse Sema Analysis AnalysisLifetimeSafety
             APINotes Edit ASTMatchers AST Lex Basic Support)
list(TRANSFORM archives REPLACE ".+" "${WARPLINT_LLVM_LIB}/libclang\\0.a")
file(GLOB llvm_archives CONFIGURE_DEPENDS ${WARPLINT_LLVM_LIB}/libLLVM*.a)
list(APPEND imports _ZN5clang18EmitLLVMOnlyActionC1EPN4llvm11LLVMContextE) # so that the trial has it
list(TRANSFORM imports PREPEND "--undefined=")
string(JOIN "\"\n\"" arguments ${imports} --start-group ${archives} ${llvm_archives} --end-group
       --gc-sections --export-dynamic --version-script=${folder}/exports.map -soname=libLLVM.so.22.1)
file(CONFIGURE OUTPUT ${folder}/arguments CONTENT "\"${arguments}\"\n")
set(libraries -no-pie -Wl,@${folder}/arguments ${WARPLINT_LIBCLANG} stdc++ m z -l:libzstd.so.1)

string(MD5 trial "${arguments}")
if(NOT trial STREQUAL "${WARPLINT_STATIC_LLVM_TRIED}")
  set(WARPLINT_STATIC_LLVM_TRIED ${trial} CACHE INTERNAL "")
  file(WRITE ${folder}/trial.c "void *clang_createIndex(int, int); int main(void) { return !clang_createIndex(0, 0); }")
  try_compile(WARPLINT_STATIC_LLVM_LINKS ${folder}/trial SOURCES ${folder}/trial.c ${folder}/stubs.c
              LINK_LIBRARIES ${libraries})
endif()
if(WARPLINT_STATIC_LLVM_LINKS)
  add_library(StaticLlvm INTERFACE IMPORTED)
  target_sources(StaticLlvm INTERFACE ${folder}/stubs.c)
  set_source_files_properties(${folder}/stubs.c PROPERTIES COMPILE_OPTIONS -Wno-missing-prototypes)
  target_link_libraries(StaticLlvm INTERFACE ${libraries})
  set_target_properties(StaticLlvm PROPERTIES INTERFACE_LINK_DEPENDS "${archives};${folder}/arguments")
  message(STATUS "Linking LLVM into the worker")
endif()
