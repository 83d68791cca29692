/* Follows a file's #include lines, and looks for each header that the flags do not lead to: first
 * in the folders above the file and their children, which takes a few system calls, and only then
 * in a listing of the whole project. The folders come last in the include path, so a needless one
 * cannot hide a header that would have been found anyway. */
#include "project/search.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/pytorch.h"
#include "project/flags.h"
#include "project/scan.h"
#include "project/walk.h"

/* Keeps a run quick where the "project" turns out to be a home folder. */
enum { MAX_INDEXED_NAMES = 100000 };
/* After so many searches, listing each folder once is quicker than asking it for each name. */
enum { SEARCHES_BEFORE_LISTING = 4 };

/* Headers of the toolkit, the compiler and other platforms, which are not worth a search. */
static const char *const foreign_headers[] = {
    "cuda.h",
    "cuda_runtime*",
    "cuda_fp[0-9]*",
    "cuda_bf16*",
    "cuda_pipeline*",
    "cuda_*_api.h",
    "cuda_*_interop.h",
    "cuda/std/*",
    "cub/*",
    "thrust/*",
    "cooperative_groups*",
    "mma.h",
    "cublas.h",
    "cublas_v2.h",
    "cublasLt.h",
    "curand.h",
    "curand_kernel.h",
    "cufft.h",
    "cusparse.h",
    "cusolverDn.h",
    "cudnn.h",
    "cuComplex.h",
    "nccl.h",
    "nvrtc.h",
    "nvml.h",
    "nvtx3/*",
    "device_launch_parameters.h",
    "device_functions.h",
    "driver_*s.h",
    "vector_types.h",
    "vector_functions.h",
    "builtin_types.h",
    "math_constants.h",
    "std*.h",
    "float.h",
    "omp.h",
    "*intrin.h",
    "sys/*",
    "hip/*",
    "[wW]indows.h",
    "mpi.h",
};

static bool is_foreign(Arena *arena, const char *name)
{
    if (path_extension(name)[0] == '\0' || pytorch_owns_header(name))
        return true;
    for (size_t i = 0; i < COUNT_OF(foreign_headers); i++)
        if (fnmatch(foreign_headers[i], name, 0) == 0)
            return true;
    return file_exists(path_join(arena, "/usr/include", name));
}

static const Strings *children_of(HeaderSearch *search, const char *folder)
{
    Strings *names = map_get(&search->children, folder);
    if (!names) {
        names = ARENA_NEW(search->arena, Strings);
        file_list_directory(search->arena, folder, names, NULL);
        map_put(search->arena, &search->children, folder, names);
    }
    return names;
}

static bool holds(Arena *arena, const char *folder, const char *name)
{
    return file_is_regular(path_join(arena, folder, name));
}

static int compare_names(const void *name, const void *entry)
{
    return strcmp(name, *(const char *const *)entry);
}

static bool may_hold(HeaderSearch *search, const char *folder, const char *name)
{
    if (search->searches <= SEARCHES_BEFORE_LISTING || name[0] == '.' || name[0] == '/')
        return true;
    const Strings *names = children_of(search, folder);
    const char *first = arena_strndup(search->arena, name, strcspn(name, "/"));
    return names->count > 0 &&
           bsearch(first, names->items, names->count, sizeof *names->items, compare_names);
}

static const char *probe_children(HeaderSearch *search, const char *folder, const char *origin,
                                  const char *name)
{
    const char *best = NULL;
    const Strings *children = children_of(search, folder);
    for (size_t i = 0; i < children->count; i++) {
        if (children->items[i][0] == '.' || walk_source_kind(children->items[i]) != SOURCE_NONE)
            continue;
        const char *child = path_join(search->arena, folder, children->items[i]);
        if ((!best || walk_compare_distance(origin, child, best) < 0) &&
            may_hold(search, child, name) && holds(search->arena, child, name))
            best = child;
    }
    return best;
}

static const char *probe_upwards(HeaderSearch *search, const char *top, const char *origin,
                                 const char *name)
{
    search->searches++;
    for (const char *folder = origin;; folder = path_directory(search->arena, folder)) {
        if (holds(search->arena, folder, name))
            return folder;
        const char *child = probe_children(search, folder, origin, name);
        if (child || text_equal(folder, top) || text_equal(folder, "/"))
            return child;
    }
}

const char *search_nearby(HeaderSearch *search, const char *top, const char *origin,
                          const char *name)
{
    return is_foreign(search->arena, name) ? NULL : probe_upwards(search, top, origin, name);
}

static const Map *index_of(HeaderSearch *search, const char *top)
{
    Arena *arena = search->arena;
    Map *index = map_get(&search->indexes, top);
    if (index)
        return index;
    index = ARENA_NEW(arena, Map);
    map_put(arena, &search->indexes, top, index);
    WalkEntries files = walk_sources(arena, &search->ignores, top, top, MAX_INDEXED_NAMES);
    for (size_t i = 0; i < files.count; i++)
        if (!files.items[i].problem)
            scan_list_under(arena, index, path_basename(files.items[i].path), files.items[i].path);
    return index;
}

static const char *look_up(HeaderSearch *search, const char *top, const char *origin,
                           const char *name)
{
    const Strings *paths = map_get(index_of(search, top), path_basename(name));
    const char *suffix = arena_printf(search->arena, "/%s", name), *best = NULL;
    for (size_t i = 0; paths && i < paths->count; i++)
        if (text_ends_with(paths->items[i], suffix) &&
            (!best || walk_compare_distance(origin, paths->items[i], best) < 0))
            best = paths->items[i];
    return best ? arena_strndup(search->arena, best, strlen(best) - strlen(suffix)) : NULL;
}

/* The folder that has the header, or NULL. */
static const char *find_header(HeaderSearch *search, const char *top, const char *origin,
                               const char *name)
{
    char *key = arena_printf(search->arena, "%s\n%s", origin, name);
    const char *folder = map_get(&search->answers, key);
    if (!folder) {
        folder = probe_upwards(search, top, origin, name);
        if (!folder)
            folder = look_up(search, top, origin, name);
        map_put(search->arena, &search->answers, key,
                arena_strdup(search->arena, folder ? folder : ""));
    }
    return folder && folder[0] ? folder : NULL;
}

static const char *first_holder(Arena *arena, const Strings *folders, const char *name)
{
    for (size_t i = 0; i < folders->count; i++)
        if (holds(arena, folders->items[i], name))
            return folders->items[i];
    return NULL;
}

/* As a project's own "cuda.h" is. */
static bool is_own_namesake(Arena *arena, const Scan *scan, const char *beside, const char *name)
{
    for (size_t i = 0; i < scan->lookups.count; i++)
        if (scan->lookups.items[i].quoted && text_equal(scan->lookups.items[i].name, name))
            return holds(arena, beside, name);
    return false;
}

static void insert_by_distance(Arena *arena, Strings *folders, const char *folder, const char *path)
{
    VEC_PUSH(arena, folders, folder);
    const char *as_parent = path_join(arena, folder, "");
    for (size_t i = folders->count - 1; i > 0; i--) {
        const char *before = folders->items[i - 1];
        if (walk_compare_distance(path, as_parent, path_join(arena, before, "")) >= 0)
            break;
        folders->items[i] = before;
        folders->items[i - 1] = folder;
    }
}

SourceNeeds search_needs(HeaderSearch *search, const char *top, const char *path,
                         const BuildFlags *flags)
{
    Arena *arena = search->arena;
    const char *origin = path_directory(arena, path);
    Strings given = {0}, found = {0}, pending = {0};
    for (size_t i = 0; i < flags->preprocessor.count; i++)
        if (flags_include_folder(flags->preprocessor.items[i]))
            VEC_PUSH(arena, &given, flags_include_folder(flags->preprocessor.items[i]));

    SourceNeeds needs = {0};
    Map seen = {0};
    VEC_PUSH(arena, &pending, path);
    for (size_t i = 0; i < pending.count; i++) {
        const char *beside = path_directory(arena, pending.items[i]);
        const Scan *scan = scan_file(arena, &search->scans, pending.items[i]);
        strings_append(arena, &needs.switches, &scan->switches);
        for (size_t j = 0; j < scan->includes.count; j++) {
            const char *name = scan->includes.items[j];
            needs.uses_pytorch |= pytorch_owns_header(name);
            if (is_foreign(arena, name) && !is_own_namesake(arena, scan, beside, name))
                continue;
            /* A header beside its includer may be named in angle brackets, which need a path. */
            const char *folder = first_holder(arena, &given, name);
            if (!folder) {
                folder = holds(arena, beside, name) ? beside : first_holder(arena, &found, name);
                folder = folder ? folder : find_header(search, top, origin, name);
                if (folder && !strings_contain(&found, folder))
                    insert_by_distance(arena, &found, folder, path);
            }
            const char *header =
                folder ? path_normalise(arena, path_join(arena, folder, name)) : "";
            if (path_inside(top, header) && map_add(arena, &seen, header))
                VEC_PUSH(arena, &pending, header);
        }
    }
    needs.folders = found;
    strings_sort_unique(&needs.switches);
    return needs;
}
