# Defines the target Llvm (libclang and the LLVM C API), WARPLINT_CLANG and WARPLINT_LLVM_VERSION,
# from the newest supported installation that has all three parts. WARPLINT_EMBEDS_CLANG says
# whether the target also has the library that analyzer/front/cuda/embedded.c is written for.

function(embed_clang config lib)
  set(library ${lib}/libclang-cpp.so.22.1)
  execute_process(COMMAND ${config} --assertion-mode OUTPUT_VARIABLE assertions)
  if(WARPLINT_LLVM_MAJOR EQUAL 22 AND EXISTS ${library} AND assertions MATCHES OFF)
    # A build against libc++ has other symbols.
    file(STRINGS ${library} found LIMIT_COUNT 1 LIMIT_INPUT 16000000
         REGEX "LoadFromCompilerInvocationActionESt10shared_ptr")
  endif()
  if(found)
    target_link_libraries(Llvm INTERFACE ${library})
    set(WARPLINT_EMBEDS_CLANG ON PARENT_SCOPE)
  endif()
endfunction()

set(versions 22 21 20 19)
if(WARPLINT_LLVM)
  set(versions ${WARPLINT_LLVM})
endif()
list(TRANSFORM versions PREPEND llvm-config- OUTPUT_VARIABLE candidates)
if(WARPLINT_TOOLCHAIN)
  set(candidates ${WARPLINT_TOOLCHAIN}/bin/llvm-config)
endif()

foreach(candidate IN LISTS candidates ITEMS llvm-config)
  unset(config)
  find_program(config ${candidate} NO_CACHE)
  if(NOT config)
    continue()
  endif()
  execute_process(COMMAND ${config} --version --bindir --includedir --libdir
                  OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE)
  string(REPLACE "\n" ";" answer "${answer}")
  list(POP_FRONT answer version bin include lib)
  string(REGEX MATCH "^[0-9]+" major ${version})
  unset(libclang)
  unset(libllvm)
  find_library(libclang clang PATHS ${lib} NO_DEFAULT_PATH NO_CACHE)
  find_library(libllvm NAMES LLVM LLVM-${major} PATHS ${lib} NO_DEFAULT_PATH NO_CACHE)
  if(major IN_LIST versions AND libclang AND libllvm AND EXISTS ${bin}/clang
     AND EXISTS ${include}/clang-c/Index.h AND EXISTS ${include}/llvm-c/Core.h)
    set(WARPLINT_CLANG ${bin}/clang)
    set(WARPLINT_LLVM_VERSION ${version})
    set(WARPLINT_LLVM_MAJOR ${major})
    set(WARPLINT_LLVM_INCLUDE ${include})
    set(WARPLINT_LLVM_LIB ${lib})
    set(WARPLINT_LIBCLANG ${libclang})
    add_library(Llvm INTERFACE IMPORTED)
    # The loader looks for each symbol in this order, and most are in the first.
    target_link_libraries(Llvm INTERFACE ${libllvm})
    embed_clang(${config} ${lib})
    target_link_libraries(Llvm INTERFACE stdc++ ${libclang}) # stdc++ has the demangler
    message(STATUS "Using LLVM ${version}")
    return()
  endif()
endforeach()

list(JOIN versions ", " versions)
message(FATAL_ERROR "warplint needs clang, libclang and LLVM's headers in one version N of: "
                    "${versions}. On Debian and Ubuntu: clang-N libclang-N-dev llvm-N-dev.")
