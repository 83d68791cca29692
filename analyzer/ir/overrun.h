/* An access at a constant place outside a stack array would be optimised away in silence. It is
 * kept as an IR_OPAQUE whose name is this prefix and then the array's, and whose operands are the
 * index and the array's length. */
#ifndef WARPLINT_IR_OVERRUN_H
#define WARPLINT_IR_OVERRUN_H

#define IR_OVERRUN_PREFIX "warplint.overrun."

#endif
