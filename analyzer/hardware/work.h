/* What a launch does, in terms that hold on any GPU: the input of the scoring pass. */
#ifndef WARPLINT_HARDWARE_WORK_H
#define WARPLINT_HARDWARE_WORK_H

/* Totals over the launch. */
typedef struct {
    double warp_instructions;
    double global_load_sectors, global_store_sectors;
    double flops_fp32, flops_fp64;
} Work;

#endif
