/* The request to analyse one file for one architecture. All of it but the last group of fields
 * is in the cache key. Paths are absolute. */
#ifndef WARPLINT_RESULT_JOB_H
#define WARPLINT_RESULT_JOB_H

#include "result/codec.h"

/* A file's compiler flags, after the allow-list: none can run a program or load a plugin. */
typedef struct {
    /* Each a single word that clang takes: -DX=1, -UX, -I/dir, -isystem/dir, -include/file,
     * -std=c++17. -include may instead hold a plain header name, such as sys/types.h, which the
     * compiler looks for along the include path. */
    Strings preprocessor;
    const char *virtual_arch; /* "sm_75" if the code is made from that older PTX; else NULL */
    uint32_t max_registers;   /* -maxrregcount; 0 if not given */
    bool max_registers_wins;  /* -Xptxas -override-directive-values */
    bool fast_math, no_fused_multiply_add, relocatable, device_debug;
    Strings nvcc_only; /* further allowed flags, for when nvcc is run */
} BuildFlags;

/* The folder in a translated -I or -isystem flag; NULL for any other. */
const char *flags_include_folder(const char *flag);

/* --set NAME=VALUE, or a size from the config. */
typedef struct {
    const char *kernel; /* a pattern for kernel_name_matches; NULL: any */
    const char *name;   /* an argument, or block, grid or shared */
    const char *value;  /* a number, a list of them to sweep, or a shape such as 16x16 */
} Setting;

typedef VEC(Setting) Settings;

/* A launch that really ran. Its arguments are worked back from the host's formulas. */
typedef struct {
    const char *kernel; /* a pattern for kernel_name_matches */
    uint32_t grid[3], block[3];
    uint32_t shared_bytes;
    bool shared_is_known;
    bool shared_includes_static; /* otherwise it is the dynamic part alone */
    double duration_ns;          /* the mean; 0 if it is not known */
} ObservedLaunch;

typedef VEC(ObservedLaunch) ObservedLaunches;

/* The `sites` of another file's Linkage. */
typedef struct {
    const char *folder;
    const char *text;
} ForeignSites;

typedef VEC(ForeignSites) ForeignFiles;

/* Read `contents` wherever `path` is asked for. */
typedef struct {
    const char *path;
    const char *contents;
} Overlay;

/* The contents that stand in for a file, or NULL. */
const char *overlay_contents(const Overlay *overlays, size_t count, const char *path);

typedef struct {
    const char *path;
    const char *arch; /* "sm_90", "sm_90a" */
    /* What the program's queries of the GPU give; 0: as on the architecture's usual product. */
    uint32_t sm_count;
    int64_t l2_bytes;
    BuildFlags flags;
    /* Folders tried, in order and after all others, for a header that is not found. */
    Strings fallback_includes;
    const char *toolkit;     /* the CUDA toolkit's root, or NULL to do without */
    Strings instantiations;  /* "gemm<float, 64>" */
    Strings launch_wrappers; /* functions that take a kernel, a grid and a block */
    Settings settings;
    ObservedLaunches observed; /* a kernel that is among them gets these launches and no others */
    ForeignFiles foreign_sites;
    bool linkage_only;       /* no kernel is analysed */
    const char *only_family; /* the result has no other kernels; NULL: all */
    const char *only_symbol; /* nor any but this one of the family, if the file has it */
    VEC(Overlay) overlays;
    const char *nvcc_ptx; /* nvcc's PTX of the file, for the kernels that clang cannot read */

    const char *headers; /* the folder of our CUDA headers */
    const char *cache;   /* a writable folder for what outlasts the run, or NULL */
    const char *scratch; /* a temporary folder; what is named job-* in it goes after the job */
    uint32_t timeout_seconds, memory_megabytes;
    uint32_t spare_cores; /* that it may use besides its own */
    bool stops_at_errors; /* code that would have to be cut fails the file, which is not cached */
} Job;

extern const Codec job_codec;

/* In a job's cache. A worker locks a byte of the file there while it precompiles a header. */
#define PRECOMPILED_FOLDER "pch"
#define PRECOMPILING_LOCK "builders"

/* In seconds; the default if it has none. */
uint32_t job_time_limit(const Job *job);
const char *job_describe_timeout(Arena *arena, const Job *job);

bool job_wants_family(const Job *job, const char *family);

bool path_is_ptx(const char *path);

#endif
