#include "base/interrupt.h"

#include <signal.h>

#include "base/vec.h"

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};

/* A signal handler can speak only through a global. */
static volatile sig_atomic_t received; // NOLINT(*-avoid-non-const-global-variables)

static void remember(int number)
{
    received = number;
}

static void set_handler(void (*handler)(int))
{
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        struct sigaction action = {0};
        sigaction(stop_signals[i], NULL, &action);
        if (action.sa_handler == SIG_IGN) /* as under nohup */
            continue;
        action.sa_handler = handler;
        action.sa_flags = 0;
        sigaction(stop_signals[i], &action, NULL);
    }
}

void interrupt_catch(void)
{
    set_handler(remember);
}

bool interrupt_requested(void)
{
    return received != 0;
}

void interrupt_release(void)
{
    set_handler(SIG_DFL);
    if (received)
        raise(received);
}
