/* Ctrl-C, SIGTERM, SIGHUP and SIGPIPE as a request to stop. While they are caught, waits for other
 * processes end early; callers then unwind, cleaning up as usual, and main lets the signal act. */
#ifndef WARPLINT_BASE_INTERRUPT_H
#define WARPLINT_BASE_INTERRUPT_H

#include <stdbool.h>

void interrupt_catch(void);
bool interrupt_requested(void);
/* Restores the default actions, and dies of the signal if one came. */
void interrupt_release(void);

#endif
