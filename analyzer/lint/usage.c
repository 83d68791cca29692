/* Follows a kernel's name back through the functions that name it, in the text of all the project's
 * sources, so that the answer is the same whichever files are checked. A file is lexed only if it
 * has a name on that way.
 *
 * A library's callers are in other projects, or in other languages. So a dead end counts only where
 * the project is seen to use most of the kernels beside this one. It errs towards "used". */
#include "lint/usage.h"

#include <string.h>

#include "base/path.h"
#include "lint/references.h"
#include "project/walk.h"

enum {
    MOST_NAMES_WALKED = 20000,
    MOST_BYTES_READ = 48 << 20,
    MOST_NEIGHBOURS = 32,
    MOST_CALLERS = 200,
    MANY_KERNELS = 8
};

typedef struct {
    const char *path; /* as the listings know it */
    bool is_public;
    bool is_lexed;
    FileDefinitions definitions;
} ProjectSource;

struct ProjectText {
    Arena *arena;
    Listings *listings;
    const char *top;
    References references;
    VEC(ProjectSource *) sources;
    Map by_path;
    Map searched; /* the set of texts whose files have all been lexed */
    bool is_listed, is_whole;
};

static ProjectSource *source_at(ProjectText *project, const char *absolute)
{
    Arena *arena = project->arena;
    ProjectSource *source = map_get(&project->by_path, absolute);
    if (source)
        return source;
    const char *within = arena_printf(arena, "/%s", path_shorten(project->top, absolute));
    source = ARENA_NEW(arena, ProjectSource);
    *source = (ProjectSource){path_shorten(project->listings->root, absolute),
                              walk_is_header(absolute) && strstr(within, "/include/")};
    map_put(arena, &project->by_path, absolute, source);
    VEC_PUSH(arena, &project->sources, source);
    return source;
}

static const FileDefinitions *lex(ProjectText *project, ProjectSource *source)
{
    if (!source->is_lexed)
        source->definitions =
            references_add(&project->references, listings_text(project->listings, source->path),
                           source->is_public);
    source->is_lexed = true;
    return &source->definitions;
}

/* Returns whether all of it could be read. */
static bool list_sources(ProjectText *project)
{
    if (project->is_listed)
        return project->is_whole;
    project->is_listed = true;
    WalkEntries found = walk_sources(project->arena, &(WalkIgnores){0}, project->top, project->top,
                                     MOST_NAMES_WALKED);
    for (size_t i = 0; i < found.count; i++)
        if (found.items[i].problem)
            return false;
    size_t bytes = 0;
    for (size_t i = 0; i < found.count && bytes <= MOST_BYTES_READ; i++)
        bytes +=
            listings_text(project->listings, source_at(project, found.items[i].path)->path)->length;
    project->is_whole = bytes <= MOST_BYTES_READ;
    return project->is_whole;
}

static void lex_files_with(ProjectText *project, const char *text)
{
    if (!project->is_whole || !map_add(project->arena, &project->searched, text))
        return;
    for (size_t i = 0; i < project->sources.count; i++) {
        ProjectSource *source = project->sources.items[i];
        if (!source->is_lexed &&
            strstr(listings_text(project->listings, source->path)->chars, text))
            lex(project, source);
    }
}

/* Breadth first. NULL if the way leads outside, as far as the files that are listed show. `names`,
 * which may be NULL, gets the functions on a way that does not. */
static const char *find_dead_end(ProjectText *project, const char *kernel, Strings *names)
{
    Arena *arena = project->arena;
    Strings way = {0};
    Map seen = {0};
    VEC_PUSH(arena, &way, kernel);
    map_add(arena, &seen, kernel);
    const char *end = NULL;
    for (size_t i = 0; i < way.count; i++) {
        const WordUses *uses = map_get(&project->references.words, way.items[i]);
        if (!uses || !uses->is_used_outside)
            lex_files_with(project, way.items[i]);
        uses = map_get(&project->references.words, way.items[i]);
        if (!uses || uses->definitions == 0 || uses->is_used_outside || way.count > MOST_CALLERS)
            return NULL;
        size_t known = way.count;
        for (size_t u = 0; u < uses->users.count; u++)
            if (map_add(arena, &seen, uses->users.items[u]))
                VEC_PUSH(arena, &way, uses->users.items[u]);
        end = way.count == known ? way.items[i] : end;
    }
    if (names)
        *names = way;
    return end;
}

static bool may_paste_any(ProjectText *project, const Strings *names)
{
    lex_files_with(project, "##");
    for (size_t i = 0; i < names->count; i++)
        if (references_may_paste(&project->references, names->items[i]))
            return true;
    return false;
}

/* The kernels of its file, and perhaps those of the folder's other files that are no programs. */
static Strings neighbours_of(ProjectText *project, ProjectSource *home, bool in_folder)
{
    Arena *arena = project->arena;
    Strings kernels = {0};
    strings_append(arena, &kernels, &home->definitions.kernels);
    const char *folder = path_directory(arena, home->path);
    for (size_t i = 0; in_folder && i < project->sources.count && kernels.count < MOST_NEIGHBOURS;
         i++) {
        ProjectSource *source = project->sources.items[i];
        if (source != home && text_equal(path_directory(arena, source->path), folder) &&
            strstr(listings_text(project->listings, source->path)->chars, "__global__") &&
            !lex(project, source)->has_main)
            strings_append(arena, &kernels, &source->definitions.kernels);
    }
    strings_sort_unique(&kernels);
    return kernels;
}

/* The other files say nothing about a program, or about kernels that may be loaded by name. */
static bool uses_most_neighbours(ProjectText *project, ProjectSource *home, const char *kernel,
                                 bool has_launcher)
{
    Strings neighbours = neighbours_of(project, home, has_launcher && !home->definitions.has_main);
    size_t used = 0, unused = 0;
    for (size_t i = 0; i < neighbours.count && i < MOST_NEIGHBOURS; i++)
        if (!text_equal(neighbours.items[i], kernel))
            ++*(find_dead_end(project, neighbours.items[i], NULL) ? &unused : &used);
    return used > 0 && used >= unused;
}

static ProjectText *project_at(ProjectUsage *usage, const char *top)
{
    Arena *arena = usage->arena;
    ProjectText *project = map_get(&usage->projects, top);
    if (!project) {
        project = ARENA_NEW(arena, ProjectText);
        *project = (ProjectText){arena, usage->listings, top, {arena}};
        map_put(arena, &usage->projects, top, project);
    }
    return project;
}

static const char *name_of(const Kernel *kernel)
{
    const char *scope_end = strrchr(kernel->family, ':');
    return scope_end ? scope_end + 1 : kernel->family;
}

/* Its own file often settles a question, and the others then need not be listed. */
static ProjectText *file_alone(ProjectUsage *usage, const char *path)
{
    ProjectText *alone = project_at(usage, path);
    lex(alone, source_at(alone, path));
    return alone;
}

/* NULL if it cannot all be read, or does not hold the file. */
static ProjectText *project_around(ProjectUsage *usage, const char *path)
{
    const char *folder = path_directory(usage->arena, path);
    ProjectText *project =
        project_at(usage, walk_project_top(usage->arena, usage->listings->root, folder));
    ProjectSource *home = list_sources(project) ? map_get(&project->by_path, path) : NULL;
    if (home)
        lex(project, home);
    return home ? project : NULL;
}

const char *usage_dead_end(ProjectUsage *usage, const Kernel *kernel)
{
    const char *path = path_join(usage->arena, usage->listings->root, kernel->at.file);
    const char *name = name_of(kernel);
    ProjectText *project =
        find_dead_end(file_alone(usage, path), name, NULL) ? project_around(usage, path) : NULL;
    Strings names;
    const char *end = project ? find_dead_end(project, name, &names) : NULL;
    if (!end || may_paste_any(project, &names))
        return NULL;
    const WordUses *uses = map_get(&project->references.words, name);
    return uses->is_launched_in_comment || uses_most_neighbours(project, source_at(project, path),
                                                                name, !text_equal(end, name))
               ? end
               : NULL;
}

static const WordUses *all_uses(ProjectText *project, const char *name)
{
    static const WordUses none;
    if (project)
        lex_files_with(project, name);
    const WordUses *uses = project ? map_get(&project->references.words, name) : NULL;
    return uses ? uses : &none;
}

static KernelMention mention_in(const WordUses *uses)
{
    if (uses->is_quoted)
        return MENTION_NAME;
    if (uses->is_launched || (uses->is_launched_in_comment && !uses->is_used_outside))
        return MENTION_LAUNCH;
    return uses->is_declared || uses->is_launched_in_comment ? MENTION_NAME : MENTION_NONE;
}

KernelMention usage_mention(ProjectUsage *usage, const Kernel *kernel)
{
    const char *path = path_join(usage->arena, usage->listings->root, kernel->at.file);
    const WordUses *at_home = all_uses(file_alone(usage, path), name_of(kernel));
    if (at_home->definitions == 0)
        return mention_in(at_home);
    /* The uses of a namesake in another file cannot be told from the kernel's. */
    const WordUses *all = all_uses(project_around(usage, path), name_of(kernel));
    return mention_in(all->definitions == at_home->definitions ? all : at_home);
}

/* The kernel and the functions that lead to it, the nearest first. */
static Strings way_to(ProjectText *project, const char *kernel)
{
    Strings way = {0};
    VEC_PUSH(project->arena, &way, kernel);
    for (size_t i = 0; i < way.count && way.count < MOST_CALLERS; i++) {
        const Strings *users = &all_uses(project, way.items[i])->users;
        for (size_t u = 0; u < users->count && way.count < MOST_CALLERS; u++)
            if (!strings_contain(&way, users->items[u]))
                VEC_PUSH(project->arena, &way, users->items[u]);
    }
    return way;
}

/* Whether another file declares the kernel or a function of its file that leads to it, or names one
 * of a header. */
static bool is_reached_from_outside(ProjectText *alone, ProjectText *project, const char *kernel)
{
    bool is_header = walk_is_header(alone->top);
    Strings way = way_to(alone, kernel);
    for (size_t i = 0; i < way.count; i++) {
        const WordUses *at_home = all_uses(alone, way.items[i]);
        const WordUses *all = all_uses(project, way.items[i]);
        if (all->definitions == at_home->definitions &&
            (all->is_declared != at_home->is_declared ||
             (is_header && all->users.count > at_home->users.count)))
            return true;
    }
    return false;
}

bool usage_is_one_of_many(ProjectUsage *usage, const Kernel *kernel)
{
    const char *path = path_join(usage->arena, usage->listings->root, kernel->at.file);
    ProjectText *alone = file_alone(usage, path);
    ProjectText *project =
        source_at(alone, path)->definitions.has_main ? NULL : project_around(usage, path);
    if (!project || !is_reached_from_outside(alone, project, name_of(kernel)))
        return false;
    size_t kernels = 0;
    for (size_t i = 0; i < project->sources.count && kernels < MANY_KERNELS; i++) {
        ProjectSource *source = project->sources.items[i];
        if (strstr(listings_text(usage->listings, source->path)->chars, "__global__"))
            kernels += lex(project, source)->kernels.count;
    }
    return kernels >= MANY_KERNELS;
}

bool usage_is_repeated(ProjectUsage *usage, const Kernel *kernel)
{
    ProjectText *project =
        project_around(usage, path_join(usage->arena, usage->listings->root, kernel->at.file));
    Strings way = way_to(project, name_of(kernel));
    for (size_t i = 0; i < way.count; i++)
        if (all_uses(project, way.items[i])->is_used_in_loop)
            return true;
    return false;
}

bool usage_needs_listing(ProjectUsage *usage, const char *source)
{
    ProjectText *project = project_around(usage, source);
    if (!project || source_at(project, source)->definitions.has_main)
        return false;
    const char *included = arena_printf(usage->arena, "%s\"", path_basename(source));
    for (size_t i = 0; i < project->sources.count; i++)
        if (strstr(listings_text(usage->listings, project->sources.items[i]->path)->chars,
                   included))
            return false;
    return true;
}
