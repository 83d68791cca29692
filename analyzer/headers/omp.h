// OpenMP's runtime. nvcc finds this header with the host compiler; clang is often without it.
#pragma once

#include "warplint_prelude.h"

typedef struct {
    void *state;
} omp_lock_t, omp_nest_lock_t;

typedef enum omp_sched_t {
    omp_sched_static = 1,
    omp_sched_dynamic,
    omp_sched_guided,
    omp_sched_auto
} omp_sched_t;

__WARPLINT_HOST_FUNCTIONS(double, omp_get_wtime, omp_get_wtick)
__WARPLINT_HOST_FUNCTIONS(int, omp_get_thread_num, omp_get_num_threads, omp_get_max_threads,
                          omp_get_thread_limit, omp_get_num_procs, omp_in_parallel, omp_get_dynamic,
                          omp_get_nested, omp_get_level, omp_get_active_level,
                          omp_get_max_active_levels, omp_get_team_num, omp_get_num_teams,
                          omp_get_num_devices, omp_get_default_device, omp_get_initial_device,
                          omp_is_initial_device, omp_test_lock, omp_test_nest_lock)
__WARPLINT_HOST_FUNCTIONS(void, omp_set_num_threads, omp_set_dynamic, omp_set_nested,
                          omp_set_max_active_levels, omp_set_schedule, omp_get_schedule,
                          omp_set_default_device, omp_init_lock, omp_destroy_lock, omp_set_lock,
                          omp_unset_lock, omp_init_nest_lock, omp_destroy_nest_lock,
                          omp_set_nest_lock, omp_unset_nest_lock)
