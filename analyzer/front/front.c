#include "front/front.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Core.h>

#include "base/build_info.h"
#include "base/process.h"
#include "front/dialect.h"

static Strings arguments_for(Arena *arena, const Job *job)
{
    Strings arguments = {0};
    VEC_PUSH(arena, &arguments, WARPLINT_CLANG);
    Strings dialect = dialect_arguments(arena, job);
    strings_append(arena, &arguments, &dialect);
    VEC_PUSH(arena, &arguments, arena_printf(arena, "-include%s/warplint_prelude.h", job->headers));
    Strings preprocessor = dialect_preprocessor(arena, job);
    strings_append(arena, &arguments, &preprocessor);
    const char *more[] = {"-w", "-O3", "-Xclang", "-disable-llvm-passes", "-gline-tables-only",
                          "-gcolumn-info", "-fno-discard-value-names", job->path};
    for (size_t i = 0; i < COUNT_OF(more); i++)
        VEC_PUSH(arena, &arguments, more[i]);
    return arguments;
}

Front front_read(Arena *arena, const Job *job, UnitResult *result)
{
    Front front = {0};
    VEC_PUSH(arena, &front.system_folders, job->headers);
    VEC_PUSH(arena, &front.system_folders, "/usr");
    if (job->toolkit)
        VEC_PUSH(arena, &front.system_folders, job->toolkit);
    Strings arguments = arguments_for(arena, job);
    Command command = {0};
    strings_append(arena, &command.arguments, &arguments);
    const char *output[] = {"-emit-llvm", "-c", "-o", "-"};
    for (size_t i = 0; i < COUNT_OF(output); i++)
        VEC_PUSH(arena, &command.arguments, output[i]);
    Process clang;
    Error error;
    result->file.status = FILE_FAILED;
    if (!process_start(arena, &command, &clang, &error)) {
        result->file.reason = arena_strdup(arena, error.message);
        return front;
    }
    front.index = clang_createIndex(0, 0);
    clang_parseTranslationUnit2FullArgv(front.index, NULL, arguments.items, (int)arguments.count,
                                        NULL, 0, CXTranslationUnit_KeepGoing, &front.tree);
    process_wait_any(&clang, 1);
    if (clang.exit_code != 0 || !front.tree) {
        result->file.reason = clang.errors.chars;
        return front;
    }
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(clang.output.chars, clang.output.length, "", false);
    if (!LLVMParseBitcodeInContext2(LLVMContextCreate(), buffer, &front.llvm))
        result->file.status = FILE_ANALYSED;
    LLVMDisposeMemoryBuffer(buffer);
    return front;
}
