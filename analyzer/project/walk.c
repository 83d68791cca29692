#include "project/walk.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "project/ignore.h"

static const struct {
    const char *extension;
    SourceKind kind;
} source_kinds[] = {
    {".cu", SOURCE_CUDA},      {".cuh", SOURCE_CUDA_HEADER}, {".c", SOURCE_HOST},
    {".cc", SOURCE_HOST},      {".cpp", SOURCE_HOST},        {".cxx", SOURCE_HOST},
    {".h", SOURCE_HEADER},     {".hh", SOURCE_HEADER},       {".hpp", SOURCE_HEADER},
    {".hxx", SOURCE_HEADER},   {".inl", SOURCE_HEADER},      {".inc", SOURCE_HEADER},
    {".ipp", SOURCE_HEADER},   {".tpp", SOURCE_HEADER},      {".tcc", SOURCE_HEADER},
    {".cuinc", SOURCE_HEADER}, {".txx", SOURCE_HEADER},      {".def", SOURCE_HEADER},
};

/* CMakeFiles holds the .cu file with which CMake identifies the compiler. */
static const char *const skipped_folders[] = {".", "..", ".git", ".hg", ".svn", "CMakeFiles"};

SourceKind walk_source_kind(const char *path)
{
    const char *extension = path_extension(path);
    if (extension[0] == '\0')
        return SOURCE_NONE;
    /* Bazel takes only C++ names, so TensorFlow and its like name their CUDA files in this way. */
    if (text_ends_with(path, ".cu.cc") || text_ends_with(path, ".cu.cpp"))
        return SOURCE_CUDA;
    for (size_t i = 0; i < COUNT_OF(source_kinds); i++)
        if (strcasecmp(extension, source_kinds[i].extension) == 0)
            return source_kinds[i].kind;
    return SOURCE_NONE;
}

bool walk_is_source(const char *path)
{
    return walk_source_kind(path) != SOURCE_NONE;
}

bool walk_is_header(const char *path)
{
    SourceKind kind = walk_source_kind(path);
    return kind == SOURCE_HEADER || kind == SOURCE_CUDA_HEADER;
}

typedef struct {
    const char *path;
    const IgnoreList *ignored; /* before its own .gitignore */
    const Map *known;          /* what git says is ignored, which overrules the patterns */
    bool arrived;              /* not from its parent, so that `known` says nothing of it */
} QueuedFolder;

typedef struct {
    const char *name;
    unsigned char type;
} Name;

typedef struct {
    Arena *arena;
    const WalkIgnores *ignores;
    const char *start;
    VEC(QueuedFolder) queue;
    Map queued;
    WalkEntries found;
    size_t names_seen;
} FolderWalk;

static bool is_skipped_folder(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(skipped_folders); i++)
        if (text_equal(name, skipped_folders[i]))
            return true;
    return false;
}

bool walk_passes_over(Arena *arena, const char *path)
{
    Strings parts = text_split(arena, path, '/');
    for (size_t i = 0; i < parts.count; i++)
        if (is_skipped_folder(parts.items[i]))
            return true;
    return false;
}

static void visit_name(FolderWalk *walk, const QueuedFolder *folder, Name name)
{
    Arena *arena = walk->arena;
    const char *path = path_join(arena, folder->path, name.name);
    bool maybe_link = name.type == DT_LNK || name.type == DT_UNKNOWN;
    bool is_folder = maybe_link ? file_is_directory(path) : name.type == DT_DIR;
    if ((!is_folder && walk_source_kind(path) == SOURCE_NONE) ||
        (folder->known ? map_get(folder->known, path) != NULL
                       : ignore_matches(arena, folder->ignored, path, is_folder)))
        return;
    bool named_cuda = walk_source_kind(path) == SOURCE_CUDA;
    if (maybe_link)
        path = path_resolve(arena, path);
    if (!is_folder) {
        VEC_PUSH(arena, &walk->found, (WalkEntry){path, NULL, named_cuda});
        return;
    }
    /* A link to a folder above the start would bring in everything beside it. */
    if (!path_inside(path, walk->start) && map_add(arena, &walk->queued, path))
        VEC_PUSH(arena, &walk->queue,
                 (QueuedFolder){path, folder->ignored, folder->known, name.type == DT_LNK});
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const Name *)a)->name, ((const Name *)b)->name);
}

static void visit_folder(FolderWalk *walk, QueuedFolder folder)
{
    Arena *arena = walk->arena;
    DIR *stream = opendir(folder.path);
    if (!stream) {
        VEC_PUSH(arena, &walk->found,
                 (WalkEntry){folder.path, arena_strdup(arena, strerror(errno)), false});
        return;
    }
    VEC(Name) names = {0};
    for (const struct dirent *entry; (entry = readdir(stream)); walk->names_seen++) {
        folder.arrived |= text_equal(entry->d_name, ".git");
        if (text_equal(entry->d_name, ".gitignore"))
            folder.ignored = ignore_read(arena, folder.ignored, folder.path, ".gitignore");
        else if (entry->d_type == DT_REG ? walk_source_kind(entry->d_name) != SOURCE_NONE
                                         : !is_skipped_folder(entry->d_name))
            VEC_PUSH(arena, &names, (Name){arena_strdup(arena, entry->d_name), entry->d_type});
    }
    closedir(stream);
    if (folder.arrived && walk->ignores->ask)
        folder.known = walk->ignores->ask(walk->ignores->context, folder.path);
    VEC_SORT(&names, compare_names);
    for (size_t i = 0; i < names.count; i++)
        visit_name(walk, &folder, names.items[i]);
}

static const IgnoreList *ignored_from_above(Arena *arena, const char *top, const char *folder)
{
    if (text_equal(folder, top) || !path_inside(top, folder))
        return ignore_read(arena, NULL, folder, ".git/info/exclude");
    const char *parent = path_directory(arena, folder);
    return ignore_read(arena, ignored_from_above(arena, top, parent), parent, ".gitignore");
}

WalkEntries walk_sources(Arena *arena, const WalkIgnores *ignores, const char *top,
                         const char *folder, size_t max_names)
{
    FolderWalk walk = {.arena = arena, .ignores = ignores, .start = folder};
    const IgnoreList *ignored = ignored_from_above(arena, top, folder);
    VEC_PUSH(arena, &walk.queue, (QueuedFolder){folder, ignored, .arrived = true});
    size_t next = 0;
    while (next < walk.queue.count && walk.names_seen < max_names)
        visit_folder(&walk, walk.queue.items[next++]);
    if (next < walk.queue.count)
        VEC_PUSH(arena, &walk.found, (WalkEntry){walk.queue.items[next].path, "too many files"});
    return walk.found;
}

const char *walk_project_top(Arena *arena, const char *root, const char *folder)
{
    const char *top = folder;
    for (; folder[0] == '/' && folder[1] != '\0'; folder = path_directory(arena, folder)) {
        if (file_exists(path_join(arena, folder, ".git")))
            return folder;
        if (text_equal(folder, root) || file_exists(path_join(arena, folder, "LICENSE")) ||
            file_exists(path_join(arena, folder, "CMakeLists.txt")))
            top = folder;
    }
    return top;
}

typedef struct {
    size_t shared_folders, further_folders, shared_characters;
} Distance;

static Distance distance_between(const char *origin, const char *path)
{
    Distance distance = {0};
    size_t i = 0;
    for (; path[i] && path[i] == origin[i]; i++)
        distance.shared_folders += path[i] == '/';
    distance.shared_characters = i;
    for (; path[i]; i++)
        distance.further_folders += path[i] == '/';
    return distance;
}

int walk_compare_distance(const char *origin, const char *a, const char *b)
{
    Distance to_a = distance_between(origin, a), to_b = distance_between(origin, b);
    if (to_a.shared_folders != to_b.shared_folders)
        return COMPARE(to_b.shared_folders, to_a.shared_folders);
    if (to_a.further_folders != to_b.further_folders)
        return COMPARE(to_a.further_folders, to_b.further_folders);
    return COMPARE(to_b.shared_characters, to_a.shared_characters);
}
