#include "cli/commands.h"

int main(void)
{
    return EXIT_TROUBLE;
}
