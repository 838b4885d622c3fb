/* How perch talks to the supervisor (supervisor_main.c), the small program that stands between it
 * and each child:
 *
 *     supervisor run DIR PROGRAM [ARGUMENT...]
 *     supervisor terminal RESET
 *
 * It holds a pipe from perch, which the kernel closes however perch ends. */
#pragma once

enum {
    /* Under `run`, each byte on it is a signal to pass on. Under `terminal`, any byte releases. */
    SUPERVISOR_CONTROL_FD = 12,

    /* The child's protocol socket. It is clear of the low numbers that tests use by habit, and
     * below 16, so that Node closes it in the processes that tests start. */
    SUPERVISOR_CHANNEL_FD = 13,

    /* The supervisor exits as a shell would: with the child's code, or one of these. */
    SUPERVISOR_CANNOT_RUN = 127,
    SUPERVISOR_SIGNAL_BASE = 128,
};
