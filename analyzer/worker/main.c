/* The worker: the program that links LLVM, so that warplint itself need not. */
#include "worker/dump.h"

int main(int argc, char **argv)
{
    return dump_command(argc, argv);
}
