#include "base/units.h"
#include "rules/rule.h"

static const double least_ratio_to_kernel = 10, least_transfer_ns = 100e3;

static double exact_bytes(Figure bytes)
{
    return bytes.basis == BASIS_EXACT ? bytes.value : 0;
}

static void check(const Subject *subject, Verdicts *out)
{
    Arena *arena = subject->arena;
    const LaunchSetup *setup = &subject->launch->setup;
    Figure duration = subject->launch->rating.duration_ns;
    double in = exact_bytes(setup->copied_in_bytes);
    double back = exact_bytes(setup->copied_out_bytes);
    double transfer_ns = gpu_transfer_ns(subject->gpu, in + back);
    /* Data that goes only one way stays on the device for other work. */
    if (in <= 0 || back <= 0 || !figure_known(duration) || duration.basis == BASIS_ASSUMED ||
        transfer_ns < least_transfer_ns || transfer_ns < least_ratio_to_kernel * duration.value)
        return;
    Verdict *verdict = verdict_add(
        subject, out, setup->site, "copying %s in and %s out takes %s, and the kernel only %s",
        units_bytes(arena, in), units_bytes(arena, back), units_duration(arena, transfer_ns),
        units_duration(arena, duration.value));
    verdict->finding.cost = arena_printf(arena, "%.0f times the kernel's predicted time on %s",
                                         transfer_ns / duration.value, subject->gpu->name);
    verdict->finding.remedy =
        "keep the data on the device between kernels, or overlap the copies with work in streams";
}

const Rule rule_transfer_bound = {
    .name = "transfer-bound",
    .severity = SEVERITY_NOTE,
    .summary = "A launch that takes far less time than the copies around it",
    .why = "PCIe is some fifty times slower than device memory. If data is copied in, touched once "
           "and copied out, tuning the kernel gains nothing. The note is given where the sizes of "
           "both copies are known and they take ten times as long as the kernel.",
    .fix =
        "Do more work for each copy, or overlap copies and kernels with pinned memory and streams.",
    .before = "cudaMemcpy(d, h, bytes, cudaMemcpyHostToDevice);\n"
              "scale<<<blocks, 256>>>(d, n);\n"
              "cudaMemcpy(h, d, bytes, cudaMemcpyDeviceToHost);\n",
    .after = "generate<<<blocks, 256>>>(d, n);\n"
             "scale<<<blocks, 256>>>(d, n);\n"
             "reduce<<<blocks, 256>>>(d, n, total);\n"
             "cudaMemcpy(&sum, total, sizeof sum, cudaMemcpyDeviceToHost);\n",
    .check = check,
};
