#include "report/html/curves.h"

/* `varied` is a member of `needs`, and is left as it was. */
static json_t *curve_json(const Arch *arch, const BlockNeeds *needs, uint32_t *varied,
                          uint32_t start, uint32_t step, uint32_t end)
{
    json_t *steps = json_array();
    uint32_t present = *varied;
    uint32_t last_warps = UINT32_MAX;
    for (*varied = start; *varied <= end; *varied += step) {
        uint32_t blocks = occupancy_blocks_per_sm(arch, *needs);
        uint32_t warps = blocks * ((needs->threads + WARP_SIZE - 1) / WARP_SIZE);
        if (warps != last_warps) {
            json_array_append_new(steps, json_integer(*varied));
            json_array_append_new(steps, json_integer(warps));
        }
        last_warps = warps;
    }
    *varied = present;
    return json_pack("{sI sI so}", "at", (json_int_t)present, "end", (json_int_t)end, "steps",
                     steps);
}

json_t *curves_json(const Arch *arch, BlockNeeds needs)
{
    json_t *threads =
        curve_json(arch, &needs, &needs.threads, WARP_SIZE, WARP_SIZE, MAX_BLOCK_THREADS);
    json_t *registers = curve_json(arch, &needs, &needs.registers, 1, 1, MAX_THREAD_REGISTERS);
    json_t *shared = curve_json(arch, &needs, &needs.shared_bytes, 0, arch->shared_unit_bytes,
                                arch->shared_per_block_bytes);
    return json_pack("{so so so}", "threads", threads, "registers", registers, "shared", shared);
}
