/* What the interpreter found in a file, kept for planning each kernel's launches. */
#ifndef WARPLINT_FRONT_HOST_SITES_H
#define WARPLINT_FRONT_HOST_SITES_H

#include "front/host/host.h"
#include "front/host/machine/machine.h"

typedef struct {
    Function *function;
    Sites sites;
} KernelSites;

struct HostSites {
    Machine *machine;
    Map kernels; /* a symbol -> KernelSites */
};

#endif
