/* Which arguments make clang accept and mean what nvcc does?
 *
 * clang is told of no CUDA installation, so that its own choices never depend on one. Keywords,
 * version macros and the API come from our headers; what remains is the target, the macros that
 * nvcc derives from its flags, and the places where nvcc is the more lenient compiler. */
#include "front/cuda/dialect.h"

#include <stdlib.h>
#include <string.h>

#include "base/build_info.h"
#include "base/text.h"
#include "front/cuda/pytorch.h"
#include "front/cuda/toolkit.h"

static const char *const language[] = {
    "-x", "cuda", "--cuda-device-only", "-nocudainc", "-nocudalib", "--cuda-path=/nonexistent",
    /* The newest PTX that LLVM 19 knows; builtins are refused unless it is named. */
    "--cuda-feature=+ptx85",
    /* Without a version that it knows, clang turns <<<>>> into a call that CUDA 9.2 retired. */
    "-Xclang", "-target-sdk-version=12.0",
    /* Later versions write the types of template parameters into symbols; nvcc does not. */
    "-fclang-abi-compat=17"};

static const char *const leniency[] = {
    /* nvcc looks inside a template only when it is instantiated. */
    "-fdelayed-template-parsing",
    /* This also lifts the errors that are only warnings to nvcc: `register`, narrowing in braces,
     * a literal joined to a macro. */
    "-Wno-everything",
    /* A function may end without its value. LLVM would delete every path that calls it. */
    "-fno-strict-return",
    /* libcu++ declares f(...) overloads for its type traits. */
    "-Xclang",
    "-fcuda-allow-variadic-functions",
    /* Generated code and compile-time tables pass clang's default limits. */
    "-fbracket-depth=2048",
    "-ftemplate-depth=2048",
    "-fconstexpr-steps=100000000",
};

/* Every supported LLVM knows these. A later architecture is read as the last of them with its own
 * macros, which changes nothing in unoptimised IR and keeps LLVM versions in agreement. */
static const unsigned long clang_architectures[] = {50, 52, 53, 60, 61, 62, 70,
                                                    72, 75, 80, 86, 87, 89, 90};

static void add_all(Arena *arena, Strings *arguments, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(arena, arguments, words[i]);
}

static void add_target(Arena *arena, Strings *arguments, const char *arch)
{
    char *suffix = NULL;
    unsigned long number = strtoul(arch + strcspn(arch, "0123456789"), &suffix, 10);
    unsigned long nearest = clang_architectures[0];
    for (size_t i = 0; i < COUNT_OF(clang_architectures); i++)
        if (clang_architectures[i] <= number)
            nearest = clang_architectures[i];

    VEC_PUSH(arena, arguments, arena_printf(arena, "--cuda-gpu-arch=sm_%lu", nearest));
    VEC_PUSH(arena, arguments, "-U__CUDA_ARCH__");
    VEC_PUSH(arena, arguments, arena_printf(arena, "-D__CUDA_ARCH__=%lu0", number));
    if (*suffix == 'a') {
        VEC_PUSH(arena, arguments, arena_printf(arena, "-D__CUDA_ARCH_FEAT_SM%lu_ALL", number));
        VEC_PUSH(arena, arguments, arena_printf(arena, "-D__CUDA_ARCH_SPECIFIC__=%lu0", number));
    }
    if (*suffix == 'a' || *suffix == 'f')
        VEC_PUSH(arena, arguments,
                 arena_printf(arena, "-D__CUDA_ARCH_FAMILY_SPECIFIC__=%lu0", number));
}

static void add_build_flags(Arena *arena, Strings *arguments, const BuildFlags *flags)
{
    VEC_PUSH(arena, arguments,
             flags->no_fused_multiply_add ? "-ffp-contract=off" : "-ffp-contract=fast");
    if (flags->fast_math) {
        VEC_PUSH(arena, arguments, "-D__WARPLINT_FAST_MATH__");
        VEC_PUSH(arena, arguments, "-fapprox-func"); /* marks division and square root `afn` */
    }
    if (flags->relocatable)
        VEC_PUSH(arena, arguments, "-D__CUDACC_RDC__");
    if (flags->device_debug)
        VEC_PUSH(arena, arguments, "-D__CUDACC_DEBUG__");
    static const char *const macros[][2] = {
        {"--extended-lambda", "-D__CUDACC_EXTENDED_LAMBDA__"},
        {"--expt-relaxed-constexpr", "-D__CUDACC_RELAXED_CONSTEXPR__"},
        {"--default-stream=per-thread", "-DCUDA_API_PER_THREAD_DEFAULT_STREAM"},
        {"-ewp", "-D__CUDACC_EWP__"},
    };
    for (size_t i = 0; i < COUNT_OF(macros); i++)
        if (strings_contain(&flags->nvcc_only, macros[i][0]))
            VEC_PUSH(arena, arguments, macros[i][1]);
}

static void add_system_folder(Arena *arena, Strings *arguments, const char *folder)
{
    VEC_PUSH(arena, arguments, "-isystem");
    VEC_PUSH(arena, arguments, folder);
}

Strings dialect_arguments(Arena *arena, const Job *job)
{
    Strings arguments = {0};
    add_all(arena, &arguments, language, COUNT_OF(language));
    add_all(arena, &arguments, leniency, COUNT_OF(leniency));
    add_target(arena, &arguments, job->flags.virtual_arch ? job->flags.virtual_arch : job->arch);
    add_build_flags(arena, &arguments, &job->flags);
    add_system_folder(arena, &arguments, job->headers);
    /* A bundled clang has its own standard headers, and would miss the machine's libraries. */
    if (WARPLINT_CLANG[0] != '/') {
        VEC_PUSH(arena, &arguments, "-idirafter/usr/local/include");
        VEC_PUSH(arena, &arguments, "-idirafter/usr/include");
    }
    const char *libraries = toolkit_library_folder(arena, job);
    if (libraries)
        add_system_folder(arena, &arguments, libraries);
    Strings pytorch = pytorch_library_folders(arena, job);
    for (size_t i = 0; i < pytorch.count; i++)
        add_system_folder(arena, &arguments, pytorch.items[i]);
    return arguments;
}

Strings dialect_preprocessor(Arena *arena, const Job *job, const Strings *dialect)
{
    Strings kept = {0};
    for (size_t i = 0; i < job->flags.preprocessor.count; i++) {
        const char *flag = job->flags.preprocessor.items[i];
        const char *folder = flags_include_folder(flag);
        if (!folder || !(strings_contain(dialect, folder) || toolkit_owns_folder(arena, folder)))
            VEC_PUSH(arena, &kept, flag);
    }
    return kept;
}
