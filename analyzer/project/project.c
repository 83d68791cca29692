/* From the paths on the command line to the files to analyse, each with its flags: those of the
 * compile database or of PyTorch's build, then the config's, then the command line's. Around them
 * go the flags and folders that nvcc takes from the environment. */
#include "project/project.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/source.h"
#include "project/database.h"
#include "project/extension.h"
#include "project/make_flags.h"
#include "project/scan.h"
#include "project/search.h"
#include "project/setup_script.h"
#include "project/switches.h"
#include "project/walk.h"
#include "project/words.h"

#define DATABASE_NAME "compile_commands.json"
#define NVCC_DEFAULT_ARCH "sm_75" /* of nvcc 13 */

typedef struct {
    Arena *arena;
    const ProjectQuery *query;
    const char *working_directory, *config_directory;
    Strings config_flags, command_line_flags; /* with response files expanded */
    Strings prepended_flags, appended_flags;
    Database database;
    Extensions extensions;
    Map tried_folders, tops;
    HeaderSearch *search;
    ProjectUnits *units;
} Project;

static const char *top_of(Project *project, const char *folder)
{
    char *top = map_get(&project->tops, folder);
    if (!top) {
        top = arena_strdup(project->arena,
                           walk_project_top(project->arena, project->query->root, folder));
        map_put(project->arena, &project->tops, folder, top);
    }
    return top;
}

Strings project_database_places(Arena *arena, const char *folder)
{
    Strings places = {0};
    VEC_PUSH(arena, &places, path_join(arena, folder, DATABASE_NAME));
    VEC_PUSH(arena, &places, path_join(arena, folder, "build/" DATABASE_NAME));
    return places;
}

const char *project_named_database(Arena *arena, const char *name)
{
    const char *path = path_resolve(arena, name);
    if (file_exists(path) ? !file_is_directory(path) : *path_extension(path))
        return path;
    const char *json = path_join(arena, path, DATABASE_NAME);
    const char *ninja = path_join(arena, path, "build.ninja");
    return !file_exists(json) && file_exists(ninja) ? ninja : json;
}

static bool read_named_database(Project *project, const char *name, Error *error)
{
    const char *path = project_named_database(project->arena, name);
    if (!database_read(project->arena, &project->database, path, "/", error))
        return false;
    return project->database.entries.count > 0 || !text_ends_with(path, ".ninja") ||
           FAIL(error,
                "%s does not compile CUDA as a PyTorch extension's does; CMake writes "
                "a " DATABASE_NAME " with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                path);
}

Strings project_databases_in(Arena *arena, const char *folder)
{
    Strings places = project_database_places(arena, folder);
    for (size_t i = 0; i < places.count; i++)
        if (file_exists(places.items[i]))
            return (Strings){&places.items[i], 1, 1};
    return extension_builds_in(arena, folder);
}

static bool read_database_in(Project *project, const char *folder, Error *error)
{
    if (!map_add(project->arena, &project->tried_folders, folder))
        return true;
    Strings paths = project_databases_in(project->arena, folder);
    for (size_t i = 0; i < paths.count; i++)
        if (!database_read(project->arena, &project->database, paths.items[i], folder, error))
            return false;
    return true;
}

/* Looks in the working directory, and from each path up to the top of its project. */
static bool read_databases(Project *project, const Strings *paths, Error *error)
{
    if (project->query->database)
        return read_named_database(project, project->query->database, error);
    Arena *arena = project->arena;
    if (!read_database_in(project, project->working_directory, error))
        return false;
    for (size_t i = 0; i < paths->count; i++) {
        const char *folder = paths->items[i];
        if (!file_is_directory(folder))
            folder = path_directory(arena, folder);
        const char *top = top_of(project, folder);
        for (bool done = false; !done; folder = path_directory(arena, folder)) {
            if (!read_database_in(project, folder, error))
                return false;
            done = text_equal(folder, top) || strlen(folder) <= 1;
        }
    }
    return true;
}

static void add_unit(Project *project, const char *path, bool named, const char *problem)
{
    SourceKind kind = walk_source_kind(path);
    if (!problem && access(path, R_OK) != 0)
        problem = arena_strdup(project->arena, strerror(errno));
    else if (!problem && !file_is_regular(path))
        problem = "not a regular file";
    ProjectUnit unit = {.path = path, .named = named, .problem = problem};
    unit.is_header = kind == SOURCE_CUDA_HEADER || kind == SOURCE_HEADER;
    VEC_PUSH(project->arena, project->units, unit);
}

static bool holds_cuda(Project *project, const char *path)
{
    switch (walk_source_kind(path)) {
    case SOURCE_HOST:
        return database_find(project->arena, &project->database, path) != NULL;
    case SOURCE_HEADER:
        return scan_file(project->arena, &project->search->scans, path)->defines_kernel;
    default:
        return true;
    }
}

static void add_folder(Project *project, const char *folder)
{
    WalkEntries found = walk_sources(project->arena, &project->search->ignores,
                                     top_of(project, folder), folder, SIZE_MAX);
    for (size_t i = 0; i < found.count; i++)
        if (found.items[i].problem || found.items[i].named_cuda ||
            holds_cuda(project, found.items[i].path))
            add_unit(project, found.items[i].path, false, found.items[i].problem);
}

static int compare_units(const void *a, const void *b)
{
    const ProjectUnit *left = a, *right = b;
    int order = strcmp(left->path, right->path);
    return order != 0 ? order : COMPARE(right->named, left->named);
}

static void sort_unique(ProjectUnits *units)
{
    VEC_SORT(units, compare_units);
    size_t kept = 0;
    for (size_t i = 0; i < units->count; i++)
        if (kept == 0 || !text_equal(units->items[kept - 1].path, units->items[i].path))
            units->items[kept++] = units->items[i];
    units->count = kept;
}

static bool may_be_fragment(Project *project, const ProjectUnit *unit)
{
    return walk_source_kind(unit->path) == SOURCE_CUDA &&
           !database_find(project->arena, &project->database, unit->path) &&
           !scan_file(project->arena, &project->search->scans, unit->path)->defines_main;
}

/* A .cu file that another file includes is often a fragment that cannot be compiled alone. It is
 * treated as a header, unless the build compiles it or it is a program. */
static void mark_fragments(Project *project)
{
    Arena *arena = project->arena;
    ProjectUnits *units = project->units;
    Map included = {0}, followed = {0};
    Strings files = {0};
    bool any = false;
    for (size_t i = 0; units->count > 1 && i < units->count && !any; i++)
        any = may_be_fragment(project, &units->items[i]);
    for (size_t i = 0; any && i < units->count; i++)
        if (!path_is_ptx(units->items[i].path))
            VEC_PUSH(arena, &files, units->items[i].path);
    for (size_t i = 0; i < files.count; i++) {
        const char *path = files.items[i];
        if (!map_add(arena, &followed, path))
            continue;
        const Scan *scan = scan_file(arena, &project->search->scans, path);
        for (size_t j = 0; j < scan->lookups.count; j++) {
            const HeaderLookup *lookup = &scan->lookups.items[j];
            if (!lookup->quoted && walk_source_kind(lookup->name) != SOURCE_CUDA)
                continue;
            const char *target = path_join(arena, path_directory(arena, path), lookup->name);
            if (!file_is_regular(target))
                continue;
            target = path_resolve(arena, target);
            if (!text_equal(target, path) && map_add(arena, &included, target))
                VEC_PUSH(arena, &files, target);
        }
    }
    for (size_t i = 0; i < units->count; i++)
        if (map_get(&included, units->items[i].path) && may_be_fragment(project, &units->items[i]))
            units->items[i].is_header = true;
}

static bool read_flags_variable(Project *project, const char *name, Strings *flags, Error *error)
{
    Strings words = words_split(project->arena, getenv(name) ? getenv(name) : "");
    return words_expand(project->arena, &words, project->working_directory, flags, error);
}

static bool read_environment(Project *project, Error *error)
{
    return read_flags_variable(project, "NVCC_PREPEND_FLAGS", &project->prepended_flags, error) &&
           read_flags_variable(project, "NVCC_APPEND_FLAGS", &project->appended_flags, error);
}

/* The host compiler, which preprocesses for nvcc, searches these after the folders of its flags. */
static void add_search_variables(Project *project, BuildCommand *compilation)
{
    static const char *const variables[] = {"CPATH", "CPLUS_INCLUDE_PATH"};
    Strings words = {0};
    for (size_t v = 0; v < COUNT_OF(variables); v++) {
        const char *value = getenv(variables[v]);
        Strings folders = text_split(project->arena, value ? value : "", ':');
        for (size_t i = 0; i < folders.count; i++)
            if (folders.items[i][0])
                VEC_PUSH(project->arena, &words,
                         arena_printf(project->arena, "%s=%s", v == 0 ? "-I" : "-isystem",
                                      folders.items[i]));
    }
    flags_apply(project->arena, DRIVER_CLANG, &words, project->working_directory, compilation);
}

/* A folder that the copy only links to keeps its own name, and with it its precompiled headers. */
static void relocate_flags(const Project *project, Strings *flags)
{
    Arena *arena = project->arena;
    for (size_t i = 0; project->query->relocation.prefix && i < flags->count; i++) {
        const char *flag = flags->items[i];
        const char *path = flags_include_folder(flag);
        path = path ? path : text_after(flag, "-include");
        if (!path)
            continue;
        const char *moved = relocation_apply(arena, &project->query->relocation, path);
        if (!text_equal(moved, path) &&
            !text_equal(path_resolve(arena, moved), path_resolve(arena, path)))
            flags->items[i] = arena_printf(arena, "%.*s%s", (int)(path - flag), flag, moved);
    }
}

/* Where a file's first flags come from: a database's entry, PyTorch's build, or nowhere. */
typedef struct {
    const DatabaseEntry *entry;
    bool is_extension;
    const PythonScript *script; /* the extension's setup.py, or NULL */
    Strings surmised;           /* from build files, where there is no entry */
} FlagOrigin;

static void set_flags(Project *project, const FlagOrigin *origin, ProjectUnit *unit)
{
    Arena *arena = project->arena;
    const char *here = project->working_directory;
    BuildCommand compilation = {0};
    Error error;
    flags_apply(arena, DRIVER_NVCC, &project->prepended_flags, here, &compilation);
    if (origin->entry && !database_apply(arena, origin->entry, &compilation, &error))
        unit->problem = arena_strdup(arena, error.message);
    flags_apply(arena, DRIVER_NVCC, &origin->surmised, here, &compilation);
    if (origin->is_extension)
        extension_apply_flags(arena, origin->script, unit->path, &compilation);
    flags_apply(arena, DRIVER_NVCC, &project->config_flags, project->config_directory,
                &compilation);
    flags_apply(arena, DRIVER_NVCC, &project->command_line_flags, here, &compilation);
    flags_apply(arena, DRIVER_NVCC, &project->appended_flags, here, &compilation);
    add_search_variables(project, &compilation);
    if (origin->entry && !compilation.names_arch && database_uses_nvcc(arena, origin->entry))
        VEC_PUSH(arena, &compilation.archs.pairs, (ArchPair){NULL, NVCC_DEFAULT_ARCH});
    relocate_flags(project, &compilation.flags.preprocessor);
    unit->flags = compilation.flags;
    unit->archs = compilation.archs;
    unit->dropped_flags = compilation.dropped;
}

/* For a file without an entry of its own, whose `origin` is so far the nearest entry. setup.py
 * writes each extension's build.ninja over the last one's, so it knows better than such an entry.
 */
static bool find_extension(Project *project, const char *top, const char *path, bool uses_pytorch,
                           FlagOrigin *origin)
{
    if (origin->entry && !origin->entry->from_ninja)
        return false;
    if (uses_pytorch && !project->query->database)
        extension_read_jit_builds(&project->extensions, &project->database);
    const DatabaseEntry *jit = database_find(project->arena, &project->database, path);
    const PythonScript *script = extension_find_script(&project->extensions, top, path);
    if (jit)
        *origin = (FlagOrigin){jit};
    else if ((uses_pytorch && !origin->entry) || (script && setup_script_names(script, path)))
        *origin = (FlagOrigin){NULL, true, script};
    return jit || origin->is_extension;
}

/* PTX names its own architecture, and of the flags only the command line's can be meant for it. */
static void set_ptx_flags(Project *project, ProjectUnit *unit)
{
    BuildCommand compilation = {0};
    flags_apply(project->arena, DRIVER_NVCC, &project->command_line_flags,
                project->working_directory, &compilation);
    unit->flags = compilation.flags;
    unit->archs = compilation.archs;
    Arena *scratch = arena_new();
    Text text;
    const char *at = source_read(scratch, unit->path, &text, NULL) ? text.chars : "";
    while (*(at += strspn(at, " \t\r\n")) && !text_starts_with(at, ".target"))
        at += strcspn(at, "\r\n");
    if (!compilation.names_arch)
        archs_add(project->arena, &unit->archs, "",
                  arena_strndup(scratch, at, strcspn(at, "/\r\n")));
    arena_free(scratch);
}

static const char *macro_only_in(const BuildFlags *flags, const BuildFlags *others)
{
    for (size_t i = 0; i < flags->preprocessor.count; i++) {
        const char *flag = flags->preprocessor.items[i];
        if (strchr("DU", flag[1]) && !strings_contain(&others->preprocessor, flag))
            return flag;
    }
    return NULL;
}

static const char *find_other_macro(Project *project, const DatabaseEntry *entry,
                                    const ProjectUnit *unit)
{
    while ((entry = database_find_next(project->arena, entry, unit->path))) {
        ProjectUnit other = {.path = unit->path};
        set_flags(project, &(FlagOrigin){entry}, &other);
        const char *macro = macro_only_in(&other.flags, &unit->flags);
        macro = macro ? macro : macro_only_in(&unit->flags, &other.flags);
        if (macro)
            return macro;
    }
    return NULL;
}

static bool find_flags(Project *project, ProjectUnit *unit, Error *error)
{
    Arena *arena = project->arena;
    if (path_is_ptx(unit->path)) {
        set_ptx_flags(project, unit);
        return true;
    }
    const DatabaseEntry *own = database_find(arena, &project->database, unit->path);
    FlagOrigin origin = {own ? own : database_nearest(&project->database, unit->path)};
    set_flags(project, &origin, unit);
    unit->in_database = own != NULL;
    unit->other_macro = own ? find_other_macro(project, own, unit) : NULL;
    const char *top = top_of(project, path_directory(arena, unit->path));
    /* pip may have built the extension against a PyTorch that it has since removed. */
    bool uses_pytorch = own && own->from_ninja;
    if (!own) {
        SourceNeeds needs = search_needs(project->search, top, unit->path, &unit->flags);
        unit->fallback_includes = needs.folders;
        uses_pytorch = needs.uses_pytorch;
        bool is_extension = find_extension(project, top, unit->path, uses_pytorch, &origin);
        if (!origin.entry)
            origin.surmised = switches_flags(arena, &project->search->build_files, top, unit->path,
                                             &needs.switches);
        if (!origin.entry && !is_extension) {
            Strings made = make_flags(arena, &project->search->makefiles, top, unit->path,
                                      project->query->settings);
            strings_append(arena, &origin.surmised, &made);
        }
        if (is_extension || origin.surmised.count > 0)
            set_flags(project, &origin, unit);
    }
    return extension_add_headers(&project->extensions, top, uses_pytorch, &unit->flags, error);
}

/* Reads the flags, and the databases around the paths. */
static bool open_project(Arena *arena, const ProjectQuery *query, const Strings *paths,
                         Project *project, Error *error)
{
    *project = (Project){.arena = arena,
                         .query = query,
                         .database = {.relocation = query->relocation},
                         .search = query->search ? query->search : ARENA_NEW(arena, HeaderSearch),
                         .extensions = {arena}};
    project->search->arena = arena;
    project->extensions.installations = &project->search->pytorches;
    const char *here =
        path_resolve(arena, query->working_directory ? query->working_directory : ".");
    project->working_directory = here;
    project->config_directory = query->flags_directory ? query->flags_directory : query->root;
    if (!words_expand(arena, &query->flags, project->config_directory, &project->config_flags,
                      error) ||
        !words_expand(arena, &query->command_line_flags, here, &project->command_line_flags,
                      error) ||
        !read_environment(project, error) || !read_databases(project, paths, error))
        return false;
    if (query->settings) {
        strings_append(arena, query->settings, &project->database.files);
        words_list_files(arena, &query->flags, project->config_directory, query->settings);
        words_list_files(arena, &query->command_line_flags, here, query->settings);
    }
    return true;
}

bool project_find_units(Arena *arena, const ProjectQuery *query, ProjectUnits *units, Error *error)
{
    *units = (ProjectUnits){0};
    Strings paths = {0};
    for (size_t i = 0; i < query->paths.count; i++)
        VEC_PUSH(arena, &paths, path_resolve(arena, query->paths.items[i]));
    Project project;
    if (!open_project(arena, query, &paths, &project, error))
        return false;
    project.units = units;
    for (size_t i = 0; i < paths.count; i++) {
        if (file_is_directory(paths.items[i]))
            add_folder(&project, paths.items[i]);
        else if (!query->only_cuda || walk_source_kind(query->paths.items[i]) == SOURCE_CUDA ||
                 holds_cuda(&project, paths.items[i]))
            add_unit(&project, paths.items[i], true, NULL);
    }
    sort_unique(units);
    mark_fragments(&project);
    for (size_t i = 0; i < units->count; i++)
        if (!units->items[i].problem && !find_flags(&project, &units->items[i], error))
            return false;
    return true;
}

/* The entries of one target differ only in the names of their files. */
static const char *command_pattern(Arena *arena, const DatabaseEntry *entry)
{
    const char *command =
        entry->command ? entry->command : text_join(arena, &entry->arguments, " ");
    Strings words = text_split(arena, command, ' ');
    Text pattern = text_new(arena);
    text_append(&pattern, entry->directory);
    for (size_t i = 1; i < words.count; i++) {
        const char *word = words.items[i];
        if (word[0] != '-' && word[0] != '@' && text_is_one_of(words.items[i - 1], "-c -o -MT -MF"))
            continue;
        text_append_char(&pattern, ' ');
        text_append(&pattern, word);
    }
    return pattern.chars;
}

static const ProjectUnit *flags_like(Project *project, Map *known, const DatabaseEntry *entry)
{
    Arena *arena = project->arena;
    const char *pattern = entry ? command_pattern(arena, entry) : "";
    ProjectUnit *unit = map_get(known, pattern);
    if (!unit) {
        unit = ARENA_NEW(arena, ProjectUnit);
        map_put(arena, known, pattern, unit);
        set_flags(project, &(FlagOrigin){entry}, unit);
        if (entry && project->query->settings)
            database_list_response_files(arena, entry, project->query->settings);
    }
    return unit;
}

static bool forces_include(const BuildFlags *flags)
{
    for (size_t i = 0; i < flags->preprocessor.count; i++)
        if (text_starts_with(flags->preprocessor.items[i], "-include"))
            return true;
    return false;
}

/* The nearest entry is slow to find, and matters only for what it forces on the files that borrow
 * it. */
bool project_list_candidates(Arena *arena, const ProjectQuery *query, ProjectUnits *units,
                             Error *error)
{
    Strings places = {0};
    VEC_PUSH(arena, &places, query->root);
    for (size_t i = 0; i < query->paths.count; i++)
        if (walk_source_kind(query->paths.items[i]) == SOURCE_HOST)
            VEC_PUSH(arena, &places, query->paths.items[i]);
    Project project;
    if (!open_project(arena, query, &places, &project, error))
        return false;
    Map known = {0};
    Strings borrowers = {0};
    bool forced = false;
    for (size_t i = 0; i < query->paths.count; i++) {
        const char *path = query->paths.items[i];
        const DatabaseEntry *own = database_find(arena, &project.database, path);
        if (own) {
            VEC_PUSH(arena, units,
                     (ProjectUnit){path, .flags = flags_like(&project, &known, own)->flags});
            forced = forced || forces_include(&VEC_LAST(units)->flags);
        } else if (walk_source_kind(path) != SOURCE_HOST) {
            VEC_PUSH(arena, &borrowers, path);
        }
    }
    for (size_t i = 0; i < borrowers.count; i++) {
        const char *path = borrowers.items[i];
        const DatabaseEntry *nearest = forced ? database_nearest(&project.database, path) : NULL;
        VEC_PUSH(arena, units,
                 (ProjectUnit){path, .flags = flags_like(&project, &known, nearest)->flags});
    }
    return true;
}
