/* Which templates want instantiating is known only after a parse, and a second would double the
 * cost of every file that includes such a template. So the requests that a template last got are
 * made in the first parse, in a way that can be taken back.
 *
 * Each is made in a virtual function of a class template. clang instantiates those after all that
 * the file itself needs, and the tree lists functions in the order of their instantiation. So what
 * follows the first of them in the tree is there for the requests alone. */
#include "front/cuda/requests.h"

#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/lexer.h"
#include "front/cuda/cursors.h"

#define REQUESTER "__warplint_request"

/* The blank line ends a last line that has a backslash for its ending. */
static Text with_requests(Arena *arena, const Text *original, const Strings *requests,
                          uint32_t *first_line)
{
    Text text = text_new(arena);
    text_printf(&text, "%s\n\n", original->chars);
    Lexer lexer = lexer_new(&text);
    for (Token token; lexer_next(&lexer, &token);)
        continue;
    *first_line = lexer.line;
    for (size_t i = 0; i < requests->count; i++) {
        if (requests->items[i])
            text_printf(&text,
                        "template <class> struct __warplint_%zu { virtual void " REQUESTER
                        "() { auto __warplint_kernel = &::%s; } }; "
                        "static __warplint_%zu<int> __warplint_wanted_%zu;",
                        i, requests->items[i], i, i);
        text_append_char(&text, '\n');
    }
    return text;
}

Compilation requests_compile(const Compiler *compiler, const Prescan *prescan,
                             const char *precompiled, const Strings *requests, uint32_t *first_line)
{
    Source *main_file = sources_get(prescan->sources, compiler->job->path);
    Source original = *main_file;
    main_file->text = with_requests(compiler->arena, &original.text, requests, first_line);
    main_file->replaced = true;
    Compilation compilation = compiler_run(compiler, prescan, precompiled, true);
    *main_file = original;
    return compilation;
}

typedef struct {
    CXCursorVisitor visit;
    void *data;
    bool wants_own, is_past_own;
} PartWalk;

static bool is_requester(CXCursor cursor, CXCursor parent)
{
    if (cursor.kind != CXCursor_CXXMethod || parent.kind != CXCursor_TranslationUnit ||
        !clang_CXXMethod_isVirtual(cursor))
        return false;
    CXString name = clang_getCursorSpelling(cursor);
    bool is = text_equal(clang_getCString(name), REQUESTER);
    clang_disposeString(name);
    return is;
}

static enum CXChildVisitResult visit_part(CXCursor cursor, CXCursor parent, CXClientData data)
{
    PartWalk *walk = data;
    walk->is_past_own |= is_requester(cursor, parent);
    if (walk->is_past_own != walk->wants_own)
        return walk->visit(cursor, parent, walk->data);
    return walk->wants_own ? CXChildVisit_Break : CXChildVisit_Continue;
}

void requests_visit_own(CXTranslationUnit tree, CXCursorVisitor visit, void *data)
{
    clang_visitChildren(clang_getTranslationUnitCursor(tree), visit_part,
                        &(PartWalk){visit, data, .wants_own = true});
}

typedef struct {
    Arena *arena;
    Map symbols;
} SymbolWalk;

static enum CXChildVisitResult add_symbol(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    SymbolWalk *walk = data;
    if (cursor.kind == CXCursor_FunctionDecl)
        map_add(walk->arena, &walk->symbols,
                cursor_text(walk->arena, clang_Cursor_getMangling(cursor)));
    return CXChildVisit_Continue;
}

Map requests_symbols(Arena *arena, CXTranslationUnit tree)
{
    SymbolWalk walk = {arena};
    clang_visitChildren(clang_getTranslationUnitCursor(tree), visit_part,
                        &(PartWalk){add_symbol, &walk});
    return walk.symbols;
}

static const char *memo_path(const Compiler *compiler, const char *path)
{
    Digest key = {0};
    digest_add_text(&key, path);
    return arena_printf(compiler->arena, "%s/%s.requests", compiler->home,
                        digest_hex(compiler->arena, key));
}

static Strings possible_memos(const Compiler *compiler, const Prescan *prescan)
{
    Strings memos = {0};
    for (size_t i = 0; i < prescan->sources->files.count; i++) {
        const char *path = prescan->sources->files.items[i]->path;
        if (map_get(&prescan->visited, path) && !map_get(&prescan->library_files, path))
            VEC_PUSH(compiler->arena, &memos, memo_path(compiler, path));
    }
    return memos;
}

Strings requests_recall(const Compiler *compiler, const Prescan *prescan)
{
    Arena *arena = compiler->arena;
    Strings requests = {0}, memos = possible_memos(compiler, prescan);
    for (size_t i = 0; i < memos.count; i++) {
        Text memo;
        if (!file_read(arena, memos.items[i], &memo, NULL))
            continue;
        Strings lines = text_split(arena, memo.chars, '\n');
        strings_append(arena, &requests, &lines);
    }
    strings_sort_unique(&requests);
    return requests;
}

void requests_remember(const Compiler *compiler, const char *path, const Strings *requests)
{
    const char *memo = text_join(compiler->arena, requests, "\n");
    if (requests->count > 0)
        file_write(memo_path(compiler, path), memo, strlen(memo), NULL);
    else
        unlink(memo_path(compiler, path));
}

void requests_forget_all(const Compiler *compiler, const Prescan *prescan)
{
    Strings memos = possible_memos(compiler, prescan);
    for (size_t i = 0; i < memos.count; i++)
        unlink(memos.items[i]);
}
