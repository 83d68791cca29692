/* clang generates no code for a file with an error, so errors are taken out of the text, round by
 * round, until it compiles. Each round does only the mildest kind of thing that applies, since the
 * other errors may follow from it: leave out missing headers; fix up dialect; close a function;
 * cut.
 *
 * The IR thus always comes from a compilation without errors, and every cut inside a function
 * leaves a marker in it. Whatever used a declaration that was cut is an error in the next round. */
#include "front/cuda/recovery/recovery.h"

#include <llvm-c/Core.h>
#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "front/cuda/recovery/cuts.h"
#include "front/cuda/recovery/fixups.h"
#include "front/cuda/recovery/template_keyword.h"

enum { MOST_ROUNDS = 40, ROUNDS_OF_STATEMENTS = 8, ROUNDS_OF_BODIES = 16 };

typedef struct {
    Recovery *recovery;
    Arena *arena;
    CXTranslationUnit tree;
    Map by_path;
    VEC(FileRewrite *) rewrites;
} Round;

static FileRewrite *rewrite_of(Round *round, Source *source)
{
    FileRewrite *rewrite = map_get(&round->by_path, source->path);
    if (!rewrite) {
        LineRanges switched_off = conditions_switched_off(round->arena, round->tree, source);
        rewrite = ARENA_NEW(round->arena, FileRewrite);
        *rewrite = rewrite_new(round->arena, source, &switched_off);
        map_put(round->arena, &round->by_path, source->path, rewrite);
        VEC_PUSH(round->arena, &round->rewrites, rewrite);
    }
    return rewrite;
}

static Source *source_at(const Recovery *recovery, Loc at)
{
    return at.file ? sources_find(recovery->prescan->sources, at.file) : NULL;
}

static ErrorSite site_at(Round *round, Loc at)
{
    Source *source = source_at(round->recovery, at);
    if (!source)
        return (ErrorSite){0};
    FileRewrite *rewrite = rewrite_of(round, source);
    size_t token = outline_token_at(&rewrite->outline, at);
    return token == NO_TOKEN ? (ErrorSite){0} : (ErrorSite){rewrite, token};
}

/* The diagnostic whose place answers for the error: the first in the user's code. */
static const Diagnostic *blamed_diagnostic(const Recovery *recovery, const Problem *problem)
{
    for (size_t i = 0; i < problem->count; i++)
        if (source_at(recovery, problem->items[i].at))
            return &problem->items[i];
    return &problem->items[0];
}

/* The error, placed in the user's code if any of its notes is there. */
static const Diagnostic *describe(const Recovery *recovery, const Problem *problem)
{
    Diagnostic *diagnostic = ARENA_NEW(recovery->arena, Diagnostic);
    *diagnostic = (Diagnostic){blamed_diagnostic(recovery, problem)->at, problem->items[0].message};
    if (diagnostic->at.file)
        diagnostic->at.file = path_resolve(recovery->arena, diagnostic->at.file);
    return diagnostic;
}

static size_t add_cause(Recovery *recovery, const Problem *problem)
{
    VEC_PUSH(recovery->arena, &recovery->causes, describe(recovery, problem));
    return recovery->causes.count - 1;
}

/* clang stops at the first missing header, so all that the prescan missed go with it. */
static bool leave_out_missing_headers(Round *round, const Problem *problem)
{
    Recovery *recovery = round->recovery;
    Prescan *prescan = recovery->prescan;
    const char *name = problem_missing_header(round->arena, problem);
    Loc at = problem->items[0].at;
    if (!name || !at.file || at.file[0] != '/')
        return false;
    Source *includer = sources_get(prescan->sources, at.file);
    if (prescan_add_header(prescan, includer, at.line, name))
        return true;
    VEC_PUSH(round->arena, &recovery->missing, *VEC_LAST(&prescan->missing));
    rewrite_remove_directive(rewrite_of(round, includer), at.line);
    for (size_t i = 0; i < prescan->missing.count; i++) {
        const MissingHeader *header = &prescan->missing.items[i];
        if (!header->certain)
            continue;
        rewrite_remove_directive(rewrite_of(round, header->includer), header->line);
        VEC_PUSH(round->arena, &recovery->missing, *header);
    }
    return true;
}

static bool add_flag(Round *round, const char *flag)
{
    Strings *flags = &round->recovery->prescan->fallback_flags;
    if (strings_contain(flags, flag))
        return false;
    VEC_PUSH(round->arena, flags, flag);
    return true;
}

/* To an #if, a macro of a missing header is 0. So is one that takes arguments, from now on. */
static bool define_missing_macro(Round *round, const Problem *problem)
{
    const char *name = text_after(problem->items[0].message, "function-like macro '");
    return name && round->recovery->missing.count > 0 &&
           add_flag(round,
                    arena_printf(round->arena, "-D%.*s(...)=0", (int)strcspn(name, "'"), name));
}

/* Code often gets these standard names through a library's header, which is now missing. */
static bool include_standard_header(Round *round, const Problem *problem)
{
    static const char *const headers[][2] = {
        {"FLT_", "float.h"},       {"DBL_", "float.h"},       {"uint8_t'", "stdint.h"},
        {"uint16_t'", "stdint.h"}, {"uint32_t'", "stdint.h"}, {"uint64_t'", "stdint.h"},
        {"assert'", "assert.h"},   {"printf'", "stdio.h"},    {"half'", "cuda_fp16.h"},
        {"half2'", "cuda_fp16.h"}, {"__half", "cuda_fp16.h"}, {"__nv_bfloat16", "cuda_bf16.h"}};
    const char *message = problem->items[0].message;
    const char *name = text_after(message, "use of undeclared identifier '");
    name = name ? name : text_after(message, "unknown type name '");
    for (size_t i = 0; name && round->recovery->missing.count > 0 && i < COUNT_OF(headers); i++)
        if (text_starts_with(name, headers[i][0]))
            return add_flag(round, arena_printf(round->arena, "-include%s", headers[i][1]));
    return false;
}

/* What earlier toolkits had is declared only where it is missed, since newer code may use the
 * names. */
static bool include_retired_header(Round *round, const Problem *problem)
{
    static const char *const headers[][2] = {
        {"warplint/texture_references.h", "texture surface"},
        {"warplint/retired_cccl.h",
         "unary_function binary_function CUB_MAX CUB_MIN CTA_SYNC WARP_SYNC LaneId "
         "CountingInputIterator ConstantInputIterator TransformInputIterator"}};
    const char *message = problem->items[0].message;
    bool is_unknown =
        text_starts_with(message, "no template named '") ||
        text_starts_with(message, "unknown template name '") ||
        text_starts_with(message, "use of undeclared identifier 'CUB_") ||
        (text_starts_with(message, "no ") && text_ends_with(message, " in namespace 'cub'"));
    const char *name = is_unknown ? strchr(message, '\'') + 1 : "";
    for (size_t i = 0; is_unknown && i < COUNT_OF(headers); i++)
        if (text_bytes_are_one_of(name, strcspn(name, "'"), headers[i][1]))
            return add_flag(round, arena_printf(round->arena, "-include%s", headers[i][0]));
    return false;
}

/* nvcc allows these, and so does clang when it follows Microsoft, also inside macros. */
static bool allow_as_microsoft(Round *round, const Problem *problem)
{
    const char *message = problem->items[0].message;
    return (text_starts_with(message, "cast from pointer to smaller type") ||
            text_starts_with(message, "extra qualification on member")) &&
           add_flag(round, "-fms-extensions");
}

/* A build that we have not seen may ask for C++20, where nvcc's own default is C++17. */
static bool read_as_cxx20(Round *round, const Problem *problem)
{
    static const char *const signs[] = {"unknown type name 'concept'",
                                        "unknown type name 'consteval'",
                                        "unknown type name 'requires'",
                                        "named 'span' in namespace 'std'",
                                        "named 'bit_cast' in namespace 'std'",
                                        "named 'numbers' in namespace 'std'",
                                        "'auto' not allowed in function prototype"};
    const Strings *flags = &round->recovery->prescan->sources->job->flags.preprocessor;
    for (size_t i = 0; i < flags->count; i++)
        if (text_starts_with(flags->items[i], "-std="))
            return false;
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (text_ends_with(problem->items[0].message, signs[i])) {
            round->recovery->changed_standard = true;
            return add_flag(round, "-std=c++20");
        }
    }
    return false;
}

static bool fix_up(Round *round, const Problem *problem)
{
    ErrorSite *sites = ARENA_ARRAY(round->arena, ErrorSite, problem->count);
    for (size_t i = 0; i < problem->count; i++)
        sites[i] = site_at(round, problem->items[i].at);
    return fixups_apply(round->recovery->prescan, problem, sites);
}

/* What the file means without the directive is anyone's guess. */
static bool leave_out_directive(Round *round, const Problem *problem)
{
    Loc at = problem->items[0].at;
    Source *source = source_at(round->recovery, at);
    if (!source)
        return false;
    ErrorSite site = site_at(round, at);
    if (site.rewrite && site.rewrite->outline.tokens.items[site.token].line == at.line)
        return false; /* the outline has no directives */
    Lexer lexer = lexer_new(&source->text);
    Token token = {0};
    while (lexer_next(&lexer, &token) && token.line < at.line)
        continue;
    if (!token.opens_directive || token.line != at.line ||
        !lexer_next_in_directive(&lexer, &token) || token_is_any(&token, "if ifdef ifndef elif"))
        return false;
    rewrite_remove_directive(rewrite_of(round, source), at.line);
    if (!round->recovery->directive && !token_equals(&token, "pragma"))
        round->recovery->directive = describe(round->recovery, problem);
    return true;
}

static bool close_function(Round *round, const Problem *problem)
{
    if (!text_equal(problem->items[0].message, "expected '}'") || problem->count < 2)
        return false;
    ErrorSite brace = site_at(round, problem->items[1].at);
    if (!brace.rewrite || brace.rewrite->edits.count > 0 ||
        brace.rewrite->outline.closer[brace.token] + 1 < brace.rewrite->outline.tokens.count)
        return false;
    cuts_close_function(brace.rewrite, brace.token, add_cause(round->recovery, problem));
    return true;
}

/* NO_TOKEN for a prototype. What is too broken to tell counts as a definition. */
static size_t defined_name(const Outline *outline, size_t keyword)
{
    TokenSpan head = outline_statement_from(outline, keyword);
    size_t name = outline_function_name(outline, head);
    if (name == NO_TOKEN)
        return outline_is(outline, keyword + 1, "void") && keyword + 2 < head.end ? keyword + 2
                                                                                  : keyword;
    size_t parameters = outline_find(outline, (TokenSpan){name, head.end}, "(", false);
    return outline_is(outline, outline->closer[parameters] + 1, ";") ? NO_TOKEN : name;
}

static bool is_launched(const Outline *outline, const char *name)
{
    for (size_t i = 1; i < outline->tokens.count; i++)
        if (outline_is(outline, i, "<") && outline_is(outline, i + 1, "<") &&
            outline_is(outline, i + 2, "<") &&
            outline_is(outline, outline_name_before(outline, i), name))
            return true;
    return false;
}

/* A macro that no header defined may have stood for __global__. The function is then a kernel if
 * the file launches it, or if it returns nothing and reads a thread's index. NO_TOKEN if it is not.
 */
static size_t disguised_kernel(Arena *arena, const Outline *outline, TokenSpan removed)
{
    TokenSpan head = outline_statement_from(outline, removed.first);
    size_t name = outline_function_name(outline, head);
    if (name == NO_TOKEN || name == head.first || !outline_is(outline, head.end - 1, "{") ||
        outline_is(outline, name - 1, "int bool float double * &") ||
        outline_function_body(outline, head.first) != NO_TOKEN ||
        outline_find(outline, head, "__global__ __device__", false) != NO_TOKEN)
        return NO_TOKEN;
    bool returns_nothing = name == head.first + 1 || outline_is(outline, name - 1, "void > )");
    TokenSpan whole = outline_declaration(outline, name);
    return is_launched(outline, token_text(arena, &outline->tokens.items[name])) ||
                   (returns_nothing &&
                    outline_find(outline, whole, "threadIdx blockIdx", true) != NO_TOKEN)
               ? name
               : NO_TOKEN;
}

static void note_removed_kernels(const Round *round, const FileRewrite *rewrite, TokenSpan removed)
{
    Arena *arena = round->arena;
    Recovery *recovery = round->recovery;
    const Outline *outline = &rewrite->outline;
    const Diagnostic *cause = *VEC_LAST(&recovery->causes);
    Strings launched = launchers_find(arena, &recovery->launchers, outline, removed);
    for (size_t i = 0; i < launched.count; i++)
        VEC_PUSH(arena, &recovery->launches, (RemovedKernel){launched.items[i], cause->at, cause});
    for (size_t i = removed.first; i < removed.end; i++) {
        size_t name = outline_is(outline, i, "__global__") ? defined_name(outline, i) : NO_TOKEN;
        if (i == removed.first && name == NO_TOKEN)
            name = disguised_kernel(arena, outline, removed);
        if (name == NO_TOKEN)
            continue;
        const Token *token = &outline->tokens.items[name];
        VEC_PUSH(arena, &recovery->kernels,
                 (RemovedKernel){
                     token_text(arena, token), {rewrite->source->path, token->line, 1}, cause});
    }
}

static void find_launchers(Round *round)
{
    const Sources *sources = round->recovery->prescan->sources;
    for (size_t i = 0; i < sources->files.count; i++)
        if (strstr(sources->files.items[i]->text.chars, "template"))
            launchers_add_file(round->arena, &round->recovery->launchers,
                               &rewrite_of(round, sources->files.items[i])->outline);
}

static void cut(Round *round, const Problem *problem)
{
    Recovery *recovery = round->recovery;
    ErrorSite site = site_at(round, blamed_diagnostic(recovery, problem)->at);
    if (!site.rewrite)
        return;
    CutDepth depth = recovery->cutting_rounds < ROUNDS_OF_STATEMENTS ? CUT_STATEMENT
                     : recovery->cutting_rounds < ROUNDS_OF_BODIES   ? CUT_BODY
                                                                     : CUT_DECLARATION;
    size_t number = add_cause(recovery, problem);
    if (!recovery->assertion && source_at(recovery, problem->items[0].at) &&
        text_starts_with(problem->items[0].message, "static assertion failed"))
        recovery->assertion = recovery->causes.items[number];
    note_removed_kernels(round, site.rewrite,
                         cuts_remove_error(site.rewrite, site.token, depth, number));
}

static bool apply(const Round *round)
{
    bool changed = false;
    for (size_t i = 0; i < round->rewrites.count; i++)
        changed |= rewrite_apply(round->rewrites.items[i]);
    return changed;
}

static bool for_each_problem(Round *round, const Problems *problems,
                             bool (*treat)(Round *, const Problem *))
{
    bool treated = false;
    for (size_t i = 0; i < problems->count; i++)
        treated |= treat(round, &problems->items[i]);
    return treated;
}

/* After one of these clang reports nothing more, and it would be as slow in every round. */
static const Problem *find_limit(const Problems *problems)
{
    for (size_t i = 0; i < problems->count; i++) {
        const char *message = problems->items[i].items[0].message;
        if (text_starts_with(message, "#include nested too deeply") ||
            text_starts_with(message, "bracket nesting level exceeded") ||
            text_starts_with(message, "recursive template instantiation exceeded"))
            return &problems->items[i];
    }
    return NULL;
}

/* An error in a header that is not the user's, which nothing of the user's has called for. */
static const Problem *find_out_of_reach(const Recovery *recovery, const Problems *problems)
{
    for (size_t i = 0; i < problems->count; i++) {
        const Problem *problem = &problems->items[i];
        Loc at = problem->items[0].at;
        if (problem->count == 1 && at.file && !source_at(recovery, at))
            return problem;
    }
    return NULL;
}

/* Later errors may be of our own making. */
const Diagnostic *recovery_give_up(const Recovery *recovery, const Problems *problems)
{
    const Problem *limit = find_limit(problems);
    if (!limit && recovery_is_faithful(recovery))
        limit = find_out_of_reach(recovery, problems);
    if (!limit && recovery->causes.count > 0)
        return recovery->causes.items[0];
    return describe(recovery, limit ? limit : &problems->items[0]);
}

bool recovery_step(Recovery *recovery, const Problems *problems, CXTranslationUnit tree)
{
    Round round = {recovery, recovery->arena, tree};
    if (++recovery->rounds > MOST_ROUNDS || find_limit(problems))
        return false;
    if (for_each_problem(&round, problems, leave_out_missing_headers)) {
        apply(&round);
        return true;
    }
    if (for_each_problem(&round, problems, define_missing_macro) ||
        for_each_problem(&round, problems, include_standard_header) ||
        for_each_problem(&round, problems, include_retired_header) ||
        for_each_problem(&round, problems, allow_as_microsoft) ||
        for_each_problem(&round, problems, read_as_cxx20) ||
        template_keyword_add(recovery->prescan->sources, problems))
        return true;
    if (for_each_problem(&round, problems, leave_out_directive) ||
        for_each_problem(&round, problems, fix_up) ||
        for_each_problem(&round, problems, close_function))
        return apply(&round);
    if (find_out_of_reach(recovery, problems))
        return false;
    if (recovery->cutting_rounds == 0)
        find_launchers(&round);
    for (size_t i = 0; i < problems->count; i++)
        cut(&round, &problems->items[i]);
    recovery->cutting_rounds++;
    return apply(&round);
}

bool recovery_is_faithful(const Recovery *recovery)
{
    return recovery->causes.count == 0;
}

bool recovery_found_errors(const Recovery *recovery)
{
    for (size_t i = 0; i < recovery->causes.count; i++)
        if (!strstr(recovery->causes.items[i]->message, " in inline asm string"))
            return true;
    return recovery->directive != NULL;
}

static const Diagnostic *cut_called_by(const Recovery *recovery, LLVMValueRef instruction)
{
    if (!LLVMIsACallInst(instruction) || !LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)))
        return NULL;
    size_t length = 0;
    const char *text = LLVMGetInlineAsmAsmString(LLVMGetCalledValue(instruction), &length);
    const char *number = text_after(arena_strndup(recovery->arena, text, length), CUT_MARKER);
    size_t index = number ? strtoul(number, NULL, 10) : SIZE_MAX;
    return index < recovery->causes.count ? recovery->causes.items[index] : NULL;
}

/* Follows the uses upward: through callers, and through tables of function pointers. */
static void spread_damage(Arena *arena, Map *damaged, LLVMValueRef value, const Diagnostic *cause)
{
    if (LLVMIsAInstruction(value))
        value = LLVMGetBasicBlockParent(LLVMGetInstructionParent(value));
    if (LLVMIsAGlobalValue(value)) {
        size_t length = 0;
        const char *symbol = arena_strdup(arena, LLVMGetValueName2(value, &length));
        if (map_get(damaged, symbol))
            return;
        map_put(arena, damaged, symbol, (void *)cause);
    }
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
        spread_damage(arena, damaged, LLVMGetUser(use), cause);
}

/* An assertion outside the kernels refuses the whole file, and nvcc would compile none of it. After
 * another error, or without a header, it may only be a consequence. */
static void spread_failed_assertion(const Recovery *recovery, LLVMModuleRef llvm, Map *damaged)
{
    if (recovery->assertion != recovery->causes.items[0] || recovery->missing.count > 0)
        return;
    VEC(LLVMValueRef) functions = {0};
    for (LLVMValueRef function = LLVMGetFirstFunction(llvm); function;
         function = LLVMGetNextFunction(function)) {
        size_t length = 0;
        if (map_get(damaged, LLVMGetValueName2(function, &length)) == recovery->assertion)
            return;
        VEC_PUSH(recovery->arena, &functions, function);
    }
    for (size_t i = 0; i < functions.count; i++)
        spread_damage(recovery->arena, damaged, functions.items[i], recovery->assertion);
}

Map recovery_find_damaged(const Recovery *recovery, LLVMModuleRef llvm)
{
    Map damaged = {0};
    if (recovery_is_faithful(recovery))
        return damaged;
    for (LLVMValueRef function = LLVMGetFirstFunction(llvm); function;
         function = LLVMGetNextFunction(function))
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
             block = LLVMGetNextBasicBlock(block))
            for (LLVMValueRef at = LLVMGetFirstInstruction(block); at;
                 at = LLVMGetNextInstruction(at)) {
                const Diagnostic *cause = cut_called_by(recovery, at);
                if (cause)
                    spread_damage(recovery->arena, &damaged, function, cause);
            }
    spread_failed_assertion(recovery, llvm, &damaged);
    return damaged;
}
