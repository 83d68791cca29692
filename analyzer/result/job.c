#include "result/job.h"

#include "base/text.h"

static const Field flags_fields[] = {
    FIELD_VEC(BuildFlags, preprocessor, text_codec),
    FIELD_TEXT(BuildFlags, virtual_arch),
    FIELD_U32(BuildFlags, max_registers),
    FIELD_BOOL(BuildFlags, max_registers_wins),
    FIELD_BOOL(BuildFlags, fast_math),
    FIELD_BOOL(BuildFlags, no_fused_multiply_add),
    FIELD_BOOL(BuildFlags, relocatable),
    FIELD_BOOL(BuildFlags, device_debug),
    FIELD_VEC(BuildFlags, nvcc_only, text_codec),
};
static const Codec flags_codec = CODEC_STRUCT(BuildFlags, flags_fields);

static const Field setting_fields[] = {
    FIELD_TEXT(Setting, kernel),
    FIELD_REQUIRED_TEXT(Setting, name),
    FIELD_REQUIRED_TEXT(Setting, value),
};
static const Codec setting_codec = CODEC_STRUCT(Setting, setting_fields);

static const Field observed_fields[] = {
    FIELD_REQUIRED_TEXT(ObservedLaunch, kernel),
    FIELD_ARRAY(ObservedLaunch, grid, u32_codec),
    FIELD_ARRAY(ObservedLaunch, block, u32_codec),
    FIELD_U32(ObservedLaunch, shared_bytes),
    FIELD_BOOL(ObservedLaunch, shared_is_known),
    FIELD_BOOL(ObservedLaunch, shared_includes_static),
    FIELD_DOUBLE(ObservedLaunch, duration_ns),
};
static const Codec observed_codec = CODEC_STRUCT(ObservedLaunch, observed_fields);

static const Field foreign_fields[] = {
    FIELD_REQUIRED_PATH(ForeignSites, folder),
    FIELD_REQUIRED_TEXT(ForeignSites, text),
};
static const Codec foreign_codec = CODEC_STRUCT(ForeignSites, foreign_fields);

static const Field overlay_fields[] = {
    FIELD_REQUIRED_PATH(Overlay, path),
    FIELD_REQUIRED_TEXT(Overlay, contents),
};
static const Codec overlay_codec = CODEC_STRUCT(Overlay, overlay_fields);

static const Field job_fields[] = {
    FIELD_REQUIRED_PATH(Job, path),
    FIELD_REQUIRED_TEXT(Job, arch),
    FIELD_U32(Job, sm_count),
    FIELD_I64(Job, l2_bytes),
    FIELD(Job, flags, flags_codec),
    FIELD_VEC(Job, fallback_includes, path_codec),
    FIELD_PATH(Job, toolkit),
    FIELD_VEC(Job, instantiations, text_codec),
    FIELD_VEC(Job, launch_wrappers, text_codec),
    FIELD_VEC(Job, settings, setting_codec),
    FIELD_VEC(Job, observed, observed_codec),
    FIELD_VEC(Job, foreign_sites, foreign_codec),
    FIELD_BOOL(Job, linkage_only),
    FIELD_TEXT(Job, only_family),
    FIELD_TEXT(Job, only_symbol),
    FIELD_VEC(Job, overlays, overlay_codec),
    FIELD_TEXT(Job, nvcc_ptx),
    FIELD_PATH(Job, headers),
    FIELD_PATH(Job, cache),
    FIELD_PATH(Job, scratch),
    FIELD_U32(Job, timeout_seconds),
    FIELD_U32(Job, memory_megabytes),
    FIELD_U32(Job, spare_cores),
    FIELD_BOOL(Job, stops_at_errors),
};
const Codec job_codec = CODEC_STRUCT(Job, job_fields);

uint32_t job_time_limit(const Job *job)
{
    enum { DEFAULT_SECONDS = 300 };
    return job->timeout_seconds > 0 ? job->timeout_seconds : DEFAULT_SECONDS;
}

const char *job_describe_timeout(Arena *arena, const Job *job)
{
    return arena_printf(arena,
                        "not finished within the time limit of %u s for one file "
                        "(timeout-seconds in the config)",
                        job_time_limit(job));
}

bool job_wants_family(const Job *job, const char *family)
{
    return !job->only_family || text_equal(job->only_family, family);
}

bool path_is_ptx(const char *path)
{
    return text_ends_with(path, ".ptx");
}

const char *overlay_contents(const Overlay *overlays, size_t count, const char *path)
{
    for (size_t i = 0; i < count; i++)
        if (text_equal(overlays[i].path, path))
            return overlays[i].contents;
    return NULL;
}

const char *flags_include_folder(const char *flag)
{
    const char *folder = text_after(flag, "-I");
    return folder ? folder : text_after(flag, "-isystem");
}
