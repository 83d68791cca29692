/* A compile database and its response files name the working tree by absolute paths. Left so, an
 * old commit would silently be compiled with today's headers. They are therefore copied with those
 * paths replaced, along with the headers that the build generated. */
#include "driver/relocate.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "git/command.h"

#define DATABASE_NAME "compile_commands.json"

typedef struct {
    const Export *export;
    const char *build; /* the database's folder */
    const char *copy;  /* its place in the export, relative */
} Mirror;

/* Replaces a folder's name wherever it is a whole path or the start of one. */
static const char *replace_folder(Arena *arena, const char *text, const char *from, const char *to)
{
    if (!text)
        return NULL;
    Text result = text_new(arena);
    for (const char *found; (found = strstr(text, from)); text = found + strlen(from)) {
        text_append_bytes(&result, text, (size_t)(found - text));
        text_append(&result, strchr("/\\\"' \t\r\n,:", found[strlen(from)]) ? to : from);
    }
    text_append(&result, text);
    return result.chars;
}

static bool copy_file(const Mirror *mirror, const char *from, const char *name, Error *error)
{
    Arena *arena = arena_new();
    const Export *export = mirror->export;
    Text text;
    bool ok = file_read(arena, from, &text, error);
    if (ok) {
        const char *moved = replace_folder(arena, text.chars, export->root, export->folder);
        if (!path_inside(export->root, mirror->build))
            moved = replace_folder(arena, moved, mirror->build,
                                   path_join(arena, export->folder, mirror->copy));
        ok =
            export_write(arena, export, path_normalise(arena, path_join(arena, mirror->copy, name)),
                         moved, strlen(moved), error);
    }
    arena_free(arena);
    return ok;
}

static bool is_build_input(const char *name)
{
    const char *extension = path_extension(name);
    bool is_unit = extension[0] && extension[1] == 'c' && !text_equal(extension, ".cuh");
    return text_equal(extension, ".rsp") || (git_is_source(name) && !is_unit);
}

static bool copy_build_inputs(Arena *arena, const Mirror *mirror, const char *folder, Error *error)
{
    Strings names = {0};
    file_list_directory(arena, folder, &names, NULL);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(arena, folder, names.items[i]);
        bool ok = true;
        if (file_is_regular(path) && is_build_input(path))
            ok = copy_file(mirror, path, path_inside(mirror->build, path), error);
        else if (file_is_directory(path) && names.items[i][0] != '.' &&
                 text_equal(path_resolve(arena, path), path))
            ok = copy_build_inputs(arena, mirror, path, error);
        if (!ok)
            return false;
    }
    return true;
}

/* NULL if there is none. */
static const char *find_database(Arena *arena, const char *root, const char *named)
{
    if (named)
        return path_resolve(arena, file_is_directory(named) ? path_join(arena, named, DATABASE_NAME)
                                                            : named);
    static const char *const places[] = {DATABASE_NAME, "build/" DATABASE_NAME};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (file_is_regular(path_join(arena, root, places[i])))
            return path_resolve(arena, path_join(arena, root, places[i]));
    return NULL;
}

static bool copy_database(Arena *arena, const Export *export, const char *original,
                          const char **copy, Error *error)
{
    const char *build = path_directory(arena, original);
    const char *inside = path_inside(export->root, build);
    Mirror mirror = {export, build, inside ? inside : ".warplint/build"};
    bool holds_source = path_inside(build, export->root) != NULL;
    if (!*copy && !holds_source && !copy_build_inputs(arena, &mirror, build, error))
        return false;
    const char *name = path_basename(original);
    *copy = path_join(arena, path_join(arena, export->folder, mirror.copy), name);
    return copy_file(&mirror, original, name, error);
}

static bool copy_if_missing(Arena *arena, const Export *export, const char *original, Error *error)
{
    const char *name = original ? path_inside(export->root, original) : NULL;
    if (!name || !file_exists(original) || file_exists(path_join(arena, export->folder, name)))
        return true;
    Mirror mirror = {export, export->root, "."};
    return copy_file(&mirror, original, name, error);
}

bool relocate_request(Arena *arena, const Export *export, const char **database,
                      CheckRequest *request, Error *error)
{
    Config config;
    if (!config_load(arena, export->root, &config, error) ||
        !copy_if_missing(arena, export, config.path, error) ||
        !copy_if_missing(arena, export, config.baseline, error))
        return false;
    const char *original = find_database(arena, export->root,
                                         request->compile_commands ? request->compile_commands
                                                                   : config.compile_commands);
    if (original && !copy_database(arena, export, original, database, error))
        return false;

    Strings flags = {0};
    for (size_t i = 0; i < request->flags.count; i++)
        VEC_PUSH(arena, &flags,
                 replace_folder(arena, request->flags.items[i], export->root, export->folder));
    request->flags = flags;
    request->root = export->folder;
    request->compile_commands = *database;
    request->ptxas_logs = (Strings){0}; /* they are of today's source */
    return true;
}

static const char *shorten(const char *path, void *root)
{
    return path_shorten(root, path);
}

void relocate_run_back(Arena *arena, const Export *export, Run *run)
{
    /* Links, such as those to submodules, lead from the export into the working tree. */
    void *root = (void *)export->root;
    for (size_t i = 0; i < run->kernels.count; i++)
        codec_change_paths(&kernel_codec, &run->kernels.items[i], shorten, root);
    for (size_t i = 0; i < run->findings.count; i++)
        codec_change_paths(&finding_codec, &run->findings.items[i], shorten, root);
    for (size_t i = 0; i < run->files.count; i++) {
        FileReport *file = &run->files.items[i];
        codec_change_paths(&file_report_codec, file, shorten, root);
        file->reason = replace_folder(arena, file->reason, export->folder, export->root);
        for (size_t j = 0; j < file->skipped.count; j++) {
            SkippedKernel *skipped = &file->skipped.items[j];
            skipped->reason = replace_folder(arena, skipped->reason, export->folder, export->root);
        }
    }
}
