/* One check of a workspace. `workspace_check`, at the end, shows the order of its steps. */
#include "driver/check.h"

#include <time.h>

#include "base/build_info.h"
#include "base/file.h"
#include "base/path.h"
#include "driver/recipe.h"
#include "git/git.h"
#include "project/makefile.h"
#include "project/scan.h"

const char *check_scope(Arena *arena, const char *root, const Strings *paths)
{
    Strings relative = {0};
    for (size_t i = 0; i < paths->count; i++)
        VEC_PUSH(arena, &relative, path_shorten(root, path_resolve(arena, paths->items[i])));
    strings_sort_unique(&relative);
    return relative.count > 0 ? text_join(arena, &relative, " ") : ".";
}

bool check_is_setting(const char *path)
{
    return config_is_file(path) || makefile_may_be_included(path) ||
           text_is_one_of(path_basename(path), "compile_commands.json build.ninja setup.py");
}

static const char *common_folder(Arena *arena, const Strings *paths)
{
    const char *folder = paths->items[0];
    if (!file_is_directory(folder))
        folder = path_directory(arena, folder);
    for (size_t i = 1; i < paths->count; i++)
        while (!path_inside(folder, paths->items[i]) && !text_equal(folder, "/"))
            folder = path_directory(arena, folder);
    return folder;
}

/* Sets the root, the paths and the config. */
static bool find_project(Check *check, Error *error)
{
    Arena *arena = check->arena;
    const CheckRequest *request = check->request;
    const char *here = request->directory ? request->directory : request->root;
    check->directory = here = here ? here : path_resolve(arena, ".");
    if (here[0] != '/')
        return FAIL(error, "the working directory no longer exists");
    check->root = request->root ? request->root : git_root(arena, here);
    if (!check->root)
        check->root = here;
    for (size_t i = 0; i < request->paths.count; i++)
        VEC_PUSH(arena, &check->paths,
                 path_resolve(arena, path_join(arena, here, request->paths.items[i])));
    if (check->paths.count == 0)
        VEC_PUSH(arena, &check->paths, request->staged ? check->root : here);

    Config *config = ARENA_NEW(arena, Config);
    check->config = config;
    Targets targets; /* a wrong name is an error even where there are no files */
    return config_load(arena, common_folder(arena, &check->paths), config, error) &&
           (config->path || config_load(arena, here, config, error)) &&
           targets_choose(arena, &request->targets, config, &(Strings){0}, &targets, error);
}

static void add_own_includes(const Check *check, const Task *task, Map *listed, Strings *paths)
{
    const char *origin = check->export ? check->export->root : check->root;
    const Strings *includes = &task->order.result.includes;
    for (size_t i = 0; i < includes->count; i++)
        if (path_inside(origin, relocation_undo(&check->relocation, includes->items[i])) &&
            map_add(check->arena, listed, includes->items[i]))
            VEC_PUSH(check->arena, paths, includes->items[i]);
}

Strings check_inputs(const Check *check)
{
    Strings paths = {0};
    strings_append(check->arena, &paths, &check->settings);
    Map listed = {0};
    for (size_t t = 0; t < check->tasks.count; t++)
        add_own_includes(check, check->tasks.items[t], &listed, &paths);
    for (size_t t = 0; t < check->callers.count; t++) {
        VEC_PUSH(check->arena, &paths, check->callers.items[t]->order.job.path);
        add_own_includes(check, check->callers.items[t], &listed, &paths);
    }
    strings_sort_unique(&paths);
    return paths;
}

/* A run that rests on files which git does not track does not stand for its commit later on. */
static void finish_inquiry(const Check *check, GitInquiry *git, Run *run)
{
    if (!git->pending)
        return;
    git_inquiry_finish(git, &run->info);
    if (git->refusal.message[0])
        messages_send(&check->workspace->messages, MESSAGE_NOTICE,
                      "the run's commit is not known: %s", git->refusal.message);
    Strings inputs = check_inputs(check);
    bool local = false;
    for (size_t i = 0; i < inputs.count && !local; i++)
        local = map_has_path(&git->untracked, inputs.items[i]) ||
                !path_inside(check->root, inputs.items[i]);
    for (size_t i = 0; i < run->files.count; i++)
        run->files.items[i].local = local;
}

static void describe_run(const Check *check, GitInquiry *git, Run *run)
{
    const CheckRequest *request = check->request;
    CheckRequest asked = *request;
    if (check->gpu_is_profiled)
        asked.targets.count = 0;
    RunInfo *info = &run->info;
    *info = (RunInfo){.time = time(NULL),
                      .version = WARPLINT_VERSION,
                      .llvm_version = WARPLINT_LLVM_VERSION,
                      .nvcc_version = check->nvcc_version,
                      .staged = request->staged,
                      .options = recipe_of(check->arena, &asked),
                      .scope = check_scope(check->arena, check->root, &check->paths)};
    if (request->shard_count > 0)
        info->shard =
            arena_printf(check->arena, "%u/%u", request->shard_index, request->shard_count);
    if (request->root || request->no_git)
        return;
    Strings paths = check_inputs(check);
    strings_append(check->arena, &paths, &check->paths);
    *git =
        git_inquiry_start(check->arena, check->root, &paths, check->workspace->installation.cache);
    if (request->lint.fix || request->lint.update_baseline) /* these write to the working tree */
        finish_inquiry(check, git, run);
}

static bool judge(const Check *check, const LintOptions *lint, Run *run, Error *error)
{
    if (check->request->no_lint)
        return true;
    if (!lint_run(check->arena, run, lint, error) ||
        !cancellation_check(&check->workspace->cancellation, error))
        return false;
    if (lint->fix && !lint->diff)
        containment_limit_fixes(check, run);
    return !(lint->fix || lint->diff) || lint_fix(check->arena, run, lint, error);
}

/* A failure leaves the variants without answers, and the check then fails if it was cancelled. */
static void reanalyse(void *context, Variant *const *variants, size_t count)
{
    const Check *check = context;
    workspace_vary(check, check->arena, variants, count, false, NULL);
}

static LintOptions lint_options(Check *check)
{
    LintOptions lint = check->request->lint;
    lint.config = check->config;
    lint.source_root = check->root;
    lint.overlays = check->overlays.items;
    lint.overlay_count = check->overlays.count;
    lint.messages = check->workspace->messages;
    lint.reanalyse = check->request->no_trials ? NULL : reanalyse;
    lint.context = check;
    return lint;
}

/* In an export, the loans stand for what git ignores. */
static const Map *ask_what_is_ignored(void *context, const char *folder)
{
    const Check *check = context;
    Arena *arena = check->arena;
    if (check->export && path_inside(check->root, folder))
        return &check->export->lent;
    Strings paths;
    if (!git_root(arena, folder) ||
        !git_list_untracked(arena, folder, UNTRACKED_IGNORED, &paths, NULL) ||
        strings_contain(&paths, folder))
        return NULL;
    Map *ignored = ARENA_NEW(arena, Map);
    for (size_t i = 0; i < paths.count; i++)
        map_add(arena, ignored, paths.items[i]);
    return ignored;
}

void check_add_overlay(Check *check, const char *path, const char *contents)
{
    VEC_PUSH(check->arena, &check->overlays, (Overlay){path, contents});
    Text text = text_new(check->arena);
    text_append(&text, contents);
    scan_text(check->arena, &check->search.scans, path, &text);
}

static void warn_of_misnamed_config(const Check *check)
{
    static const char *const names[] = {"warplint.yaml", "warplint.yml", ".warplint.toml",
                                        ".warplint.json"};
    for (size_t i = 0; i < COUNT_OF(names) && !check->config->path && !check->export; i++)
        if (file_exists(path_join(check->arena, check->root, names[i])))
            messages_send(&check->workspace->messages, MESSAGE_NOTICE,
                          "%s is not read; the config's name is " CONFIG_FILE_NAME, names[i]);
}

static bool prepare_lint(Check *check, Error *error)
{
    Arena *arena = check->arena;
    LintOptions lint = lint_options(check);
    const char *baseline = lint_baseline_path(arena, &lint, check->root);
    VEC_PUSH(arena, &check->settings,
             path_normalise(arena, path_join(arena, check->directory, baseline)));
    return (!lint.update_baseline || containment_check_baseline(check, baseline, error)) &&
           lint_check_options(arena, &lint, error);
}

Check *check_start(Workspace *workspace, Arena *arena, const CheckRequest *request,
                   const Export *export, Error *error)
{
    Check *check = ARENA_NEW(arena, Check);
    *check = (Check){
        .workspace = workspace,
        .arena = arena,
        .request = arena_copy(arena, request, 1, sizeof *request),
        .search = {arena, .ignores = {ask_what_is_ignored, check}},
        .export = export,
        .relocation = export ? export->relocation : (Relocation){0},
    };
    check->cache =
        cache_open(arena, workspace->installation.cache, workspace->installed, check->relocation);
    if (!request->staged && !export)
        workspace_add_overlays(workspace, check);
    if (request->no_toolkit || !toolkit_find(arena, &check->toolkit))
        check->toolkit = (Toolkit){0};
    check->toolkit.spare_clang = workspace->installation.clang;
    if (!find_project(check, error))
        return NULL;
    if (check->config->path)
        VEC_PUSH(arena, &check->settings, check->config->path);
    warn_of_misnamed_config(check);
    return (request->no_lint || prepare_lint(check, error)) && profiling_start(check, error) ? check
                                                                                             : NULL;
}

bool check_finish(Check *check, Run *run, Error *error)
{
    *run = (Run){.root = check->root};
    LintOptions lint = lint_options(check);
    if (!profiling_apply(check, run, error) || !lookup_select_kernels(check, run, error) ||
        !measuring_apply(check, &lint, run, error))
        return false;
    GitInquiry git = {0};
    describe_run(check, &git, run);
    settings_warn_of_unused(check, run);
    bool ok = judge(check, &lint, run, error);
    pool_tidy(check->workspace->pool);
    finish_inquiry(check, &git, run);
    return cancellation_check(&check->workspace->cancellation, error) && ok;
}

Check *workspace_check(Workspace *workspace, Arena *arena, const CheckRequest *request, Run *run,
                       Error *error)
{
    if (request->staged)
        return staged_check(workspace, arena, request, run, error);
    Check *check = check_start(workspace, arena, request, NULL, error);
    bool ok = check && files_analyse(check, error) && link_launches(check, error) &&
              check_finish(check, run, error);
    return ok ? check : NULL;
}
