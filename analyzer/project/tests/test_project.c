#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "project/environment.h"
#include "project/includers.h"
#include "project/setup_script.h"
#include "tools/testing/unit.h"

/* Each test runs in an empty folder of its own. */
typedef struct {
    Arena *arena;
    const char *root;
    ProjectQuery query;
    Error error;
} Scratch;

static int enter_scratch(void **state)
{
    Arena *arena = arena_new();
    Scratch *scratch = *state = ARENA_NEW(arena, Scratch);
    scratch->arena = arena;
    scratch->root = path_resolve(arena, file_make_temporary_directory(arena, NULL));
    scratch->query.root = scratch->root;
    static const char *const variables[] = {"PYTHONPATH",
                                            "VIRTUAL_ENV",
                                            "CONDA_PREFIX",
                                            "CPATH",
                                            "CPLUS_INCLUDE_PATH",
                                            "PATH",
                                            "HOME",
                                            "XDG_CACHE_HOME",
                                            "TORCH_EXTENSIONS_DIR",
                                            "NVCC_PREPEND_FLAGS",
                                            "NVCC_APPEND_FLAGS",
                                            PYTORCH_VARIABLE};
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        setenv(variables[i], "", 1);
    return chdir(scratch->root);
}

static int leave_scratch(void **state)
{
    Scratch *scratch = *state;
    file_remove_tree(scratch->root);
    arena_free(scratch->arena);
    return chdir("/");
}

#define SCRATCH_TEST(function)                                                                     \
    cmocka_unit_test_setup_teardown(function, enter_scratch, leave_scratch)

static void write_file(Scratch *scratch, const char *name, const char *text)
{
    assert_true(file_make_directory(path_directory(scratch->arena, name), NULL));
    assert_true(file_write(name, text, strlen(text), NULL));
}

static void write_empty_files(Scratch *scratch, const char *names)
{
    Strings list = text_split(scratch->arena, names, '|');
    for (size_t i = 0; i < list.count; i++)
        write_file(scratch, list.items[i], "");
}

static bool try_to_find(Scratch *scratch, const char *path, ProjectUnits *units)
{
    scratch->query.paths = (Strings){0};
    VEC_PUSH(scratch->arena, &scratch->query.paths, path_join(scratch->arena, scratch->root, path));
    return project_find_units(scratch->arena, &scratch->query, units, &scratch->error);
}

static ProjectUnits find(Scratch *scratch, const char *path)
{
    ProjectUnits units;
    assert_true(try_to_find(scratch, path, &units));
    return units;
}

/* Joined by bars, with the folder's own name left out. */
static void assert_list(Scratch *scratch, Strings list, const char *expected)
{
    Text shown = text_new(scratch->arena);
    const char *rest = text_join(scratch->arena, &list, "|");
    for (const char *at; (at = strstr(rest, scratch->root));) {
        text_append_bytes(&shown, rest, (size_t)(at - rest));
        rest = at + strlen(scratch->root);
        rest += *rest == '/';
    }
    text_append(&shown, rest);
    assert_string_equal(shown.chars, expected);
}

/* A header has a star after its name. */
static void assert_units(Scratch *scratch, const char *path, const char *expected)
{
    ProjectUnits units = find(scratch, path);
    Strings names = {0};
    for (size_t i = 0; i < units.count; i++)
        VEC_PUSH(scratch->arena, &names,
                 arena_printf(scratch->arena, "%s%s", units.items[i].path,
                              units.items[i].is_header ? "*" : ""));
    assert_list(scratch, names, expected);
}

static void a_walk_finds_cuda_files(void **state)
{
    Scratch *scratch = *state;
    write_empty_files(scratch,
                      "-a b\n.cu|d/é.cuh|host.cpp|plain.h|.git/x.cu|b/CMakeFiles/id.cu|part.cu");
    write_file(scratch, "kernel.h", "template <int N>\n__global__ void k(int n)\n{}");
    write_file(scratch, "declared.h",
               "__global__ void k();\n// a __global__ function\nstruct S {};");
    write_file(scratch, "main.cu", " # include \"part.cu\"\nint main() {}");
    write_file(scratch, "test.cu", "#include \"main.cu\"");
    assert_units(scratch, ".", "-a b\n.cu|d/é.cuh*|kernel.h*|main.cu|part.cu*|test.cu");
    assert_units(scratch, "host.cpp", "host.cpp");
    write_empty_files(scratch, "bazel/op.cc|bazel/op.cu.cc");
    assert_units(scratch, "bazel", "bazel/op.cu.cc");
    assert_units(scratch, "plain.h", "plain.h*");
    assert_non_null(find(scratch, "missing.cu").items[0].problem);
}

static void a_walk_respects_gitignore(void **state)
{
    Scratch *scratch = *state;
    write_empty_files(
        scratch,
        "build/a.cu|src/build.cu|top.cu|src/top.cu|src/x.gen.cu|src/keep.gen.cu|src/own.gen.cu|"
        "src/a/b/old/c.cu|src/vendor/v.cu|src/vendor/w.cu|#.cu|src/private.cu");
    write_file(scratch, ".gitignore",
               "# comment\r\nbuild*/\r\n/top.cu  "
               "\r\n*.gen.cu\r\n!keep.gen.cu\r\nsrc/**/old\r\n**/vendor/**\r\n!w.cu\r\n\\#.cu");
    write_file(scratch, "src/.gitignore", "!own.gen.cu");
    write_file(scratch, ".git/info/exclude", "private.cu");
    const char *kept = "src/build.cu|src/keep.gen.cu|src/own.gen.cu|src/top.cu|src/vendor/w.cu";
    assert_units(scratch, ".", kept);
    assert_units(scratch, "src", kept);
    assert_units(scratch, "build", "build/a.cu");
}

static void links_are_followed_once(void **state)
{
    Scratch *scratch = *state;
    write_empty_files(scratch, "in/a.cu|in/both.cpp|out/b.cu|beside.cu");
    static const char *const links[][2] = {{".", "in/self"},          {"..", "in/up"},
                                           {"../out", "in/out"},      {"../in", "out/in"},
                                           {"a.cu", "in/alias.cu"},   {"nowhere", "in/broken.cu"},
                                           {"both.cpp", "in/both.cu"}};
    for (size_t i = 0; i < COUNT_OF(links); i++)
        assert_int_equal(symlink(links[i][0], links[i][1]), 0);
    assert_units(scratch, "in", "in/a.cu|in/both.cpp|in/broken.cu|out/b.cu");
    assert_non_null(find(scratch, "in").items[2].problem);
}

static void a_database_gives_flags_in_both_forms(void **state)
{
    Scratch *scratch = *state;
    write_empty_files(scratch, "a/a.cu|a/new.cuh|b/b.cpp|b/host.cpp|b/new.cu");
    write_file(scratch, "build/includes.rsp", "-I\"../in c\" -isystem=/usr/x @more.rsp");
    write_file(scratch, "build/more.rsp", "-DMORE");
    write_file(
        scratch, "build/compile_commands.json",
        "\xEF\xBB\xBF[{\"directory\": \".\", \"file\": \"../a/a.cu\", \"command\": \"ccache "
        "/opt/nvcc "
        "-ccbin=g++ --options-file includes.rsp -arch=sm_86 -c ../a/a.cu\"},"
        "{\"directory\": \"../b\", \"file\": \"b.cpp\", \"arguments\": [\"nvcc\", \"-x\", \"cu\", "
        "\"-DB=a b\"]},"
        "{\"directory\": \"../b\", \"file\": \"host.cpp\", \"command\": \"g++ -DHOST host.cpp\"}]");
    assert_units(scratch, ".", "a/a.cu|a/new.cuh*|b/b.cpp|b/new.cu");
    ProjectUnits units = find(scratch, ".");
    for (size_t i = 0; i < units.count; i++)
        assert_list(scratch, units.items[i].flags.preprocessor,
                    i < 2 ? "-Iin c|-isystem/usr/x|-DMORE" : "-DB=a b");
    assert_list(scratch, units.items[0].archs.real, "sm_86");
    assert_list(scratch, units.items[0].dropped_flags, "-ccbin=g++");

    scratch->query.flags = text_split(scratch->arena, "-Iconfig -arch=sm_80", ' ');
    scratch->query.flags_directory = "/project";
    scratch->query.command_line_flags = text_split(scratch->arena, "-Ihere -arch=sm_75", ' ');
    ProjectUnit unit = find(scratch, "b/b.cpp").items[0];
    assert_list(scratch, unit.flags.preprocessor, "-DB=a b|-I/project/config|-Ihere");
    assert_list(scratch, unit.archs.real, "sm_75");
}

static void a_bad_database_is_explained(void **state)
{
    Scratch *scratch = *state;
    write_empty_files(scratch, "a.cu");
    static const char *const cases[][2] = {
        {"[\n{]", "compile_commands.json:2: not valid JSON"},
        {"{}", "expected a list"},
        {"[{\"command\": \"nvcc\"}]", "entry 1 has no \"file\""},
        {"[{\"file\": \"a.cu\", \"arguments\": [1]}]", "not a string"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ProjectUnits units;
        write_file(scratch, "compile_commands.json", cases[i][0]);
        assert_false(try_to_find(scratch, "a.cu", &units));
        assert_non_null(strstr(scratch->error.message, cases[i][1]));
    }
    write_file(scratch, "compile_commands.json",
               "[{\"file\": \"a.cu\", \"command\": \"nvcc @loop\"}]");
    assert_non_null(
        strstr(find(scratch, "a.cu").items[0].problem, "cannot read the response file"));
    write_file(scratch, "loop", "@loop @loop");
    assert_non_null(strstr(find(scratch, "a.cu").items[0].problem, "name itself"));
}

static void missing_headers_are_found_nearest_first(void **state)
{
    Scratch *scratch = *state;
    write_empty_files(
        scratch,
        "apps/sort-cpu/check.h|apps/scan-cpu/check.h|deep/er/include/lib/api.h|old/stdio.h");
    write_file(scratch, "Common/helper.h", "#include <lib/api.h>");
    write_file(
        scratch, "apps/sort-gpu/main.cu",
        "#include <helper.h>\n#include \"check.h\"\n#include <stdio.h>\n#include \"absent.h\"");
    assert_list(scratch, find(scratch, "apps/sort-gpu/main.cu").items[0].fallback_includes,
                "apps/sort-cpu|Common|deep/er/include");
}

static void includers_come_most_direct_first(void **state)
{
    Scratch *scratch = *state;
    write_empty_files(scratch, "inc/base.cuh|other/base.cuh");
    write_file(scratch, "inc/middle.cuh", "#include \"base.cuh\"\n#include \"middle.cuh\"");
    write_file(scratch, "a.cu", "#include <middle.cuh>");
    write_file(scratch, "z/b.cu", "#include \"../inc/base.cuh\"");
    write_file(scratch, "other/c.cu", "#include \"base.cuh\"");
    write_file(scratch, "computed.cu", "#include CONFIG");
    Arena *arena = scratch->arena;
    IncludeSources sources = {.root = scratch->root, .search = &(HeaderSearch){arena}};
    WalkEntries found =
        walk_sources(arena, &(WalkIgnores){0}, scratch->root, scratch->root, SIZE_MAX);
    for (size_t i = 0; i < found.count; i++) {
        VEC_PUSH(arena, &sources.files, found.items[i].path);
        if (!walk_is_header(found.items[i].path))
            VEC_PUSH(arena, &sources.units, (ProjectUnit){found.items[i].path});
    }
    IncludeGraph *graph = includers_build(arena, &sources);
    Strings changed = {0};
    VEC_PUSH(arena, &changed, path_join(arena, scratch->root, "inc/base.cuh"));
    assert_list(scratch, includers_of(graph, &changed, false), "z/b.cu|a.cu");
    assert_list(scratch, includers_of(graph, &changed, true), "z/b.cu|a.cu|computed.cu");
    changed.items[0] = path_join(arena, scratch->root, "a.cu");
    assert_list(scratch, includers_of(graph, &changed, true), "a.cu");
}

static void nvccs_variables_surround_the_flags(void **state)
{
    Scratch *scratch = *state;
    write_empty_files(scratch, "a.cu");
    setenv("NVCC_PREPEND_FLAGS", "-DFIRST", 1);
    setenv("NVCC_APPEND_FLAGS", "-DLAST -arch=sm_86", 1);
    setenv("CPATH", "/one::/two", 1);
    scratch->query.command_line_flags = text_split(scratch->arena, "-DOWN", ' ');
    ProjectUnit unit = find(scratch, "a.cu").items[0];
    assert_list(scratch, unit.flags.preprocessor, "-DFIRST|-DOWN|-DLAST|-I/one|-I/two");
    assert_list(scratch, unit.archs.real, "sm_86");
}

#define PACKAGE "lib/python3.12/site-packages/torch/include"

static const char *install_pytorch(Scratch *scratch, const char *prefix)
{
    static const char *const headers[] = {"ATen/ATen.h", "c10/macros/cmake_macros.h",
                                          "c10/cuda/impl/cuda_cmake_macros.h"};
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        write_file(scratch, arena_printf(scratch->arena, "%s/" PACKAGE "/%s", prefix, headers[i]),
                   "");
    return arena_printf(scratch->arena, "%s/%s/" PACKAGE, scratch->root, prefix);
}

static Pytorch pytorch_found(Scratch *scratch)
{
    Pytorch pytorch;
    assert_true(environment_find_pytorch(scratch->arena, scratch->root, &pytorch, NULL));
    return pytorch;
}

static void pytorch_is_found_in_the_active_environment(void **state)
{
    Scratch *scratch = *state;
    assert_null(pytorch_found(scratch).include);
    const char *local = install_pytorch(scratch, ".venv");
    assert_string_equal(pytorch_found(scratch).include, local);
    const char *active = install_pytorch(scratch, "e [1]");
    setenv("CONDA_PREFIX", path_join(scratch->arena, scratch->root, "e [1]"), 1);
    Pytorch pytorch = pytorch_found(scratch);
    assert_string_equal(pytorch.include, active);
    assert_false(strings_contain(&pytorch.flags, "-DC10_CUDA_NO_CMAKE_CONFIGURE_FILE"));

    unlink("e [1]/" PACKAGE "/c10/cuda/impl/cuda_cmake_macros.h"); /* as in a CPU build */
    pytorch = pytorch_found(scratch);
    assert_true(strings_contain(&pytorch.flags, "-DC10_CUDA_NO_CMAKE_CONFIGURE_FILE"));

    setenv(PYTORCH_VARIABLE, "none", 1);
    assert_null(pytorch_found(scratch).include);
    setenv(PYTORCH_VARIABLE, "/no/such", 1);
    assert_false(environment_find_pytorch(scratch->arena, "/", &pytorch, &scratch->error));
    assert_non_null(strstr(scratch->error.message, "/no/such, which does not hold"));
}

static void an_extension_gets_pytorchs_flags(void **state)
{
    Scratch *scratch = *state;
    const char *folder =
        arena_printf(scratch->arena, "-isystem%s", install_pytorch(scratch, "venv"));
    write_file(scratch, "a.cu", "#include \"common.h\"");
    write_file(scratch, "common.h", "#include <ATen/ATen.h>");
    write_empty_files(scratch, "plain.cu");
    Strings flags = find(scratch, "a.cu").items[0].flags.preprocessor;
    assert_true(strings_contain(&flags, "-D__CUDA_NO_HALF_OPERATORS__"));
    assert_true(strings_contain(&flags, folder));
    assert_list(scratch, find(scratch, "plain.cu").items[0].flags.preprocessor, "");
}

static void an_extensions_build_gives_its_flags(void **state)
{
    Scratch *scratch = *state;
    write_empty_files(scratch, "my src/a.cu");
    write_file(scratch, "build/temp.linux-x86_64-cpython-312/build.ninja",
               "\xEF\xBB\xBFnvcc = /usr/local/cuda/bin/nvcc\r\n"
               "cuda_cflags = -I/inc $\r\n  -DPRICE=$$1\r\n"
               "cuda_post_cflags = '-DNAME=\"a b\"' -gencode=arch=compute_86,code=sm_86\r\n"
               "rule cuda_compile\r\n"
               "  command = $nvcc --dependency-output $out.d $cuda_cflags -c $in -o $out "
               "${cuda_post_cflags}\r\n"
               "build a.o: cuda_compile ../../my$ src/a.cu\r\n");
    ProjectUnit unit = find(scratch, "my src").items[0];
    assert_list(scratch, unit.flags.preprocessor, "-I/inc|-DPRICE=$1|-DNAME=\"a b\"");
    assert_list(scratch, unit.archs.real, "sm_86");

    write_file(scratch, "build/temp.linux-x86_64-cpython-312/build.ninja", "a = 1\n{\n");
    ProjectUnits units;
    assert_false(try_to_find(scratch, "my src", &units));
    assert_non_null(strstr(scratch->error.message, "build.ninja:2: not a statement"));
}

static void setup_scripts_are_read_and_not_run(void **state)
{
    Scratch *scratch = *state;
    write_file(scratch, "setup.py",
               "common = ['-DALL']  # '-DCOMMENT'\n"
               "if IS_HIP_EXTENSION:\n    common += ['-DHIP']\n"
               "else:\n    common += ['--use_fast_math']\n"
               "if os.getenv('DEBUG'):\n    common += ['-DDEBUG']\n"
               "CUDAExtension('a', ['src/a.cu', 'src/a.cpp'], define_macros=[('N', 4)],\n"
               "              extra_compile_args={'cxx': ['-DHOST'], 'nvcc': ['-UA']})\n"
               "CUDAExtension('b', glob('src/*.cu') + ['b.cpp'], extra_compile_args=['-DB'])\n"
               "CUDAExtension('c', glob('other/*.cu') + ['c.cpp'], extra_compile_args=['-DC'])\n");
    const PythonScript *script = setup_script_read(scratch->arena, "setup.py");
    assert_list(scratch, setup_script_flags(scratch->arena, script, "/p/src/a.cu"),
                "-DALL|--use_fast_math|-DN=4|-UA");
    assert_list(scratch, setup_script_flags(scratch->arena, script, "/p/src/b.cu"),
                "-DALL|--use_fast_math|-DB");
    assert_list(scratch, setup_script_flags(scratch->arena, script, "/p/src/a.cpp"),
                "-DALL|--use_fast_math|-DN=4|-DHOST|-UA");
}

static void the_builds_switch_for_cuda_is_on(void **state)
{
    Scratch *scratch = *state;
    write_file(scratch, "Makefile",
               "CUDA=0\nFLAGS += -DGPU -DNO_USE_CUDA -DFAST -DX_USE_CUDA_GRAPHS\n");
    write_file(scratch, "src/CMakeLists.txt",
               "add_compile_definitions(X_WITH_CUDA X_CUDA X_ROCM THREADS_CUDA DISABLE_CUDA "
               "DISABLE_HIP)\n");
    write_file(scratch, "src/cuda.h",
               "#if defined(X_WITH_CUDA) || GPU || X_USE_CUDA || X_CUDA || THREADS_CUDA || "
               "DISABLE_CUDA\n#endif\n");
    write_file(scratch, "src/a.cu",
               "#include \"cuda.h\"\n#if CUDA || NO_USE_CUDA || FAST\n#endif\n");
    assert_list(scratch, find(scratch, "src/a.cu").items[0].flags.preprocessor,
                "-DGPU|-DX_CUDA|-DX_WITH_CUDA");
}

static const char *flags_of(Scratch *scratch, const char *path)
{
    return text_join(scratch->arena, &find(scratch, path).items[0].flags.preprocessor, "|");
}

static void a_makefile_gives_its_default_flags(void **state)
{
    Scratch *scratch = *state;
    write_file(scratch, "common.mk",
               "PREC ?= DOUBLE\r\nPREC ?= SINGLE\r\nNVCC := $(shell which nvcc)\r\n");
    write_file(
        scratch, "Makefile",
        "include common.mk absent.mk\n"
        "EARLY := -DEARLY=1$(TILE)\n"
        "FLAGS = -D$(PREC) -D TILE=${TILE} \\\n\t-DUNSET=$(UNSET) -D$(UNSET) -O3 # -DREMARK\n"
        "export TILE = 16\n"
        "ifeq ($(strip $(DEBUG)), 1)\n\tFLAGS += -DDEBUG\n"
        "else ifneq \"$(PREC)\" \"DOUBLE\"\n  FLAGS += -DSINGLE\n"
        "else\n  FLAGS += -DRELEASE --use_fast_math -maxrregcount 64\nendif\n"
        "ifeq ($(shell uname), Linux)\nFLAGS += -DLINUX\nelse\nFLAGS += -DOTHER\nendif\n"
        "MODE = -DBEFORE\nifeq ($(shell id -u), 0)\nMODE = -DROOT\nFLAGS += -DPERHAPS\nendif\n"
        "override KEPT = -DKEPT\nKEPT = -DLOST\nEARLY += $(MODE) $(KEPT) $(LATE)\nLATE = -DLATE\n"
        "ifndef PREC\nifndef UNSET\nFLAGS += -DINNER\nendif\nendif\n"
        "define TEMPLATE\nFLAGS += -DQUOTED\nendef\n"
        "debug: FLAGS += -DTARGET\n"
        "%.o: %.cpp\n\t$(CXX) -DHOST -c $<\n"
        "%.o: %.cu\n\t@echo nvcc -DECHO\n"
        "\t$(NVCC) $(EARLY) $(FLAGS) -DGIT=$(shell git describe) -arch=sm_35 -G -c $< -o $@\n"
        "debug: src/b.cu\n\tnvcc -DTOOL -DDEBUG $^\n\tnvcc b.o\n\ttar cf nvcc.tar $^\n"
        "b.d: src/b.cu\n\tnvcc -M $^\n"
        "b: b.cu\n\tnvcc -DTOP b.cu\n"
        "tool: ./src/b.cu ; nvcc -DTOOL $^ && g++ -DDEBUG\n");
    write_file(scratch, "src/a.cu", "");
    write_file(scratch, "src/b.cu", "");
    write_file(scratch, "src/Makefile", "other: c.cu\n\tnvcc -DOTHER c.cu\n");
    assert_string_equal(flags_of(scratch, "src/a.cu"),
                        "-DEARLY=1|-DKEPT|-DDOUBLE|-DTILE=16|-DRELEASE|-DLINUX");
    ProjectUnit unit = find(scratch, "src/a.cu").items[0];
    assert_true(unit.flags.fast_math);
    assert_int_equal(unit.flags.max_registers, 64);
    assert_int_equal(unit.archs.real.count, 0);
    assert_string_equal(flags_of(scratch, "src/b.cu"), "-DTOOL");
}

static void a_makefile_that_never_ends_gives_no_flags(void **state)
{
    Scratch *scratch = *state;
    write_file(scratch, "a.cu", "");
    write_file(scratch, "Makefile",
               "include Makefile\nA = $(A) $(A)\n%.o: %.cu\n\tnvcc -DX $(A) $(\n");
    assert_string_equal(flags_of(scratch, "a.cu"), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_walk_finds_cuda_files),
        SCRATCH_TEST(a_walk_respects_gitignore),
        SCRATCH_TEST(links_are_followed_once),
        SCRATCH_TEST(a_database_gives_flags_in_both_forms),
        SCRATCH_TEST(a_bad_database_is_explained),
        SCRATCH_TEST(missing_headers_are_found_nearest_first),
        SCRATCH_TEST(includers_come_most_direct_first),
        SCRATCH_TEST(nvccs_variables_surround_the_flags),
        SCRATCH_TEST(pytorch_is_found_in_the_active_environment),
        SCRATCH_TEST(an_extension_gets_pytorchs_flags),
        SCRATCH_TEST(an_extensions_build_gives_its_flags),
        SCRATCH_TEST(setup_scripts_are_read_and_not_run),
        SCRATCH_TEST(the_builds_switch_for_cuda_is_on),
        SCRATCH_TEST(a_makefile_gives_its_default_flags),
        SCRATCH_TEST(a_makefile_that_never_ends_gives_no_flags),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
