/* bench_warps FILE [COMPILER_FLAG...]
 *
 * Prints a line for each launch: its name, the interpreter's CPU time in milliseconds, the basis,
 * and, if the launch is small enough to run in full, the relative errors of the global sectors, the
 * shared wavefronts, the FLOPs and the bytes read against that. */
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "analysis/warps/tests/loader.h"

static const double MOST_BLOCK_INSTRUCTIONS = 5e5;

static double error(double value, double truth)
{
    return (value - truth) / fmax(truth, 1);
}

static void print_errors(const Work *work, const Work *all)
{
    printf("\t%.4f\t%.4f\t%.4f\t%.4f",
           error(work->global_load.sectors + work->global_store.sectors,
                 all->global_load.sectors + all->global_store.sectors),
           error(work->shared_load.wavefronts + work->shared_store.wavefronts,
                 all->shared_load.wavefronts + all->shared_store.wavefronts),
           error(work->flops_fp32 + work->flops_fp64, all->flops_fp32 + all->flops_fp64),
           error(work->launch.read.sector_bytes, all->launch.read.sector_bytes));
}

static void measure(const LoadedLaunch *launch)
{
    Arena *arena = arena_new();
    clock_t start = clock();
    Traffic traffic = loader_run(arena, launch);
    printf("%s\t%.2f\t%s", launch->name, 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC,
           basis_names[traffic.basis]);
    const Work *work = &traffic.work;
    if (traffic.bounded && (traffic.ranged ? &traffic.work_high : work)->warp_instructions /
                                   work->warps * work->blocks <
                               MOST_BLOCK_INSTRUCTIONS) {
        Traffic all = loader_run_within(arena, launch, WARPS_RUN_EVERYTHING);
        if (all.bounded)
            print_errors(work, &all.work);
    }
    putchar('\n');
    fflush(stdout);
    arena_free(arena);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: bench_warps FILE [COMPILER_FLAG...]\n", stderr);
        return 2;
    }
    Arena *arena = arena_new();
    Strings flags = {0};
    for (int i = 2; i < argc; i++)
        VEC_PUSH(arena, &flags, argv[i]);
    LoadedLaunches launches = loader_read(arena, argv[1], flags);
    for (size_t i = 0; i < launches.count; i++)
        measure(&launches.items[i]);
    arena_free(arena);
    return 0;
}
