/* nvcc hands its arguments to a shell without quoting them all, so a macro or a file name with $()
 * in it would run a program. No text of the project's therefore goes on its command line. Macros go
 * into a header, the source is included from a file of ours, and each folder of the include path is
 * reached through a link with a plain name. */
#include "measure/workspace.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "project/flags.h"

typedef struct {
    Arena *arena;
    const char *folder;
    const char *mirror; /* stands for the root of the file system; empty without one */
    Text macros, source;
    Strings *arguments;
    Error *error;
} Workspace;

static const char *mirrored(const Workspace *workspace, const char *path)
{
    return arena_printf(workspace->arena, "%s%s", workspace->mirror, path);
}

/* Gives the file's folder and those above it real folders in the mirror, so that an #include that
 * starts from there stays within the mirror. */
static bool mirror_folders(Workspace *workspace, const char *path, Map *seen, Strings *folders)
{
    const char *folder = path_directory(workspace->arena, path);
    if (!file_make_directory(mirrored(workspace, folder), workspace->error))
        return false;
    for (; map_add(workspace->arena, seen, folder);
         folder = path_directory(workspace->arena, folder))
        VEC_PUSH(workspace->arena, folders, folder);
    return true;
}

static void link_contents(Workspace *workspace, const char *folder)
{
    Strings names = {0};
    file_list_directory(workspace->arena, folder, &names, NULL);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(workspace->arena, folder, names.items[i]);
        if (symlink(path, mirrored(workspace, path)) != 0)
            continue; /* a folder or a replaced file is there already */
    }
}

/* A view of the file system in which some files have other contents. */
static bool make_mirror(Workspace *workspace, const Workload *workload)
{
    workspace->mirror = path_join(workspace->arena, workspace->folder, "mirror");
    Map seen = {0};
    Strings folders = {0};
    bool ok = mirror_folders(workspace, workload->job->path, &seen, &folders);
    for (size_t i = 0; ok && i < workload->includes->count; i++)
        if (!path_inside("/usr", workload->includes->items[i]))
            ok = mirror_folders(workspace, workload->includes->items[i], &seen, &folders);
    for (size_t i = 0; ok && i < workload->replaced.count; i++) {
        const Overlay *file = &workload->replaced.items[i];
        ok = mirror_folders(workspace, file->path, &seen, &folders) &&
             file_write(mirrored(workspace, file->path), file->contents, strlen(file->contents),
                        workspace->error);
    }
    for (size_t i = 0; ok && i < folders.count; i++)
        link_contents(workspace, folders.items[i]);
    return ok;
}

static bool add_folder(Workspace *workspace, const char *flag, const char *path)
{
    Arena *arena = workspace->arena;
    const char *name = arena_printf(arena, "include-%zu", workspace->arguments->count);
    VEC_PUSH(arena, workspace->arguments, arena_printf(arena, "%s%s", flag, name));
    return symlink(mirrored(workspace, path), path_join(arena, workspace->folder, name)) == 0 ||
           FAIL(workspace->error, "cannot link to %s: %s", path, strerror(errno));
}

/* A relative name is one for the include path to find. */
static bool add_include(Workspace *workspace, const char *name)
{
    const char *path = name[0] == '/' ? mirrored(workspace, name) : name;
    bool quotable = name[0] == '/' && !strchr(path, '"');
    if (strpbrk(path, quotable ? "\r\n" : "\r\n>"))
        return FAIL(workspace->error, "its name cannot be written in an #include line");
    text_printf(&workspace->source, quotable ? "#include \"%s\"\n" : "#include <%s>\n", path);
    return true;
}

/* The empty line ends a value whose last character is a backslash. */
static void add_macro(Workspace *workspace, const char *flag)
{
    const char *macro = flag + 2, *equals = strchr(macro, '=');
    text_printf(&workspace->macros, "#undef %.*s\n", (int)strcspn(macro, "(="), macro);
    if (flag[1] == 'D')
        text_printf(&workspace->macros, "#define %.*s %s\n\n", (int)strcspn(macro, "="), macro,
                    equals ? equals + 1 : "1");
}

static const char *standard_flag(const char *flag)
{
    static const char *const standards[][2] = {
        {"98", "-std=c++03"}, {"03", "-std=c++03"}, {"11", "-std=c++11"},
        {"14", "-std=c++14"}, {"17", "-std=c++17"},
    };
    for (size_t i = 0; i < COUNT_OF(standards); i++)
        if (text_ends_with(flag, standards[i][0]))
            return standards[i][1];
    return "-std=c++20";
}

static bool add_preprocessor_flag(Workspace *workspace, const char *flag)
{
    const char *folder = flags_include_folder(flag);
    if (folder)
        return add_folder(workspace, flag[1] == 'I' ? "-I" : "-isystem=", folder);
    if (text_starts_with(flag, "-include"))
        return add_include(workspace, text_after(flag, "-include"));
    if (text_starts_with(flag, "-std="))
        VEC_PUSH(workspace->arena, workspace->arguments, standard_flag(flag));
    else if (flag[1] == 'D' || flag[1] == 'U')
        add_macro(workspace, flag);
    return true;
}

static void add_code_flags(Arena *arena, const Job *job, Strings *arguments)
{
    const BuildFlags *flags = &job->flags;
    /* The last two only let more code compile, as a project without a database may need. */
    static const char *const always[] = {"-cubin",
                                         "-o",
                                         "unit.cubin",
                                         "-Xptxas=-v",
                                         "-w",
                                         "-Xcompiler=-imacros,macros.h",
                                         "--expt-relaxed-constexpr",
                                         "--extended-lambda"};
    STRINGS_PUSH_ALL(arena, arguments, always);
    VEC_PUSH(arena, arguments, arena_printf(arena, "-arch=%s", job->arch));
    strings_append(arena, arguments, &flags->nvcc_only);
    if (flags->max_registers > 0)
        VEC_PUSH(arena, arguments, arena_printf(arena, "-maxrregcount=%u", flags->max_registers));
    if (flags->max_registers_wins)
        VEC_PUSH(arena, arguments, "-Xptxas=-override-directive-values");
    if (flags->fast_math)
        VEC_PUSH(arena, arguments, "-use_fast_math");
    if (flags->no_fused_multiply_add)
        VEC_PUSH(arena, arguments, "-fmad=false");
    if (flags->relocatable)
        VEC_PUSH(arena, arguments, "-rdc=true");
    if (flags->device_debug)
        VEC_PUSH(arena, arguments, "-G");
}

static bool write_text(Workspace *workspace, const char *name, const Text *text)
{
    return file_write(path_join(workspace->arena, workspace->folder, name), text->chars,
                      text->length, workspace->error);
}

bool workspace_prepare(Arena *arena, const Workload *workload, const char *folder,
                       Strings *arguments, Error *error)
{
    const Job *job = workload->job;
    Workspace workspace = {arena, folder, "", text_new(arena), text_new(arena), arguments, error};
    bool ok = file_make_directory(folder, error) &&
              (workload->replaced.count == 0 || make_mirror(&workspace, workload));
    add_code_flags(arena, job, arguments);
    for (size_t i = 0; ok && i < job->flags.preprocessor.count; i++)
        ok = add_preprocessor_flag(&workspace, job->flags.preprocessor.items[i]);
    for (size_t i = 0; ok && i < job->fallback_includes.count; i++)
        ok = add_folder(&workspace, "-Xcompiler=-idirafter,", job->fallback_includes.items[i]);
    ok = ok && add_include(&workspace, job->path);
    for (size_t i = 0; i < workload->instantiations.count; i++)
        text_printf(&workspace.source, "void *warplint_instance_%zu = (void *)%s;\n", i,
                    workload->instantiations.items[i]);
    VEC_PUSH(arena, arguments, "unit.cu");
    return ok && write_text(&workspace, "macros.h", &workspace.macros) &&
           write_text(&workspace, "unit.cu", &workspace.source);
}
