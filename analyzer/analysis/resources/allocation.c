/* How many registers does ptxas take?
 *
 * It aims at the highest occupancy at which the kernel fits, and spends what that leaves on hiding
 * latency. */
#include "analysis/resources/allocation.h"

#include <math.h>

#include "hardware/occupancy.h"

enum { RESERVED_REGISTERS = 4 };

static double step_above(const Arch *arch, double registers)
{
    for (uint32_t blocks = arch->warps_per_sm / 4; blocks > 0; blocks--)
        if (occupancy_register_cap(arch, 128, blocks) >= registers)
            return occupancy_register_cap(arch, 128, blocks);
    return MAX_THREAD_REGISTERS;
}

static Figure estimated(double value, double low, double high)
{
    return figure_range(round(value), floor(low), ceil(high), BASIS_ESTIMATED);
}

Allocation allocation_estimate(const Demand *demand, const Arch *arch, Cap cap)
{
    double needed = demand_needed(demand) + RESERVED_REGISTERS;
    double wanted = demand_wanted(demand) + RESERVED_REGISTERS;
    double count = fmin(fmin(wanted, step_above(arch, needed)), cap.registers);
    return (Allocation){
        estimated(count, count * 0.78, fmin(count * 1.28, cap.registers)),
        estimated(needed, needed * 0.75, needed * 1.3),
        estimated(fmax(needed - cap.registers, 0), fmax(needed * 0.75 - cap.registers, 0),
                  fmax(needed * 1.3 - cap.registers, 0)),
    };
}
