/* The traced side: a process puts itself under the filter, and hands perch the listener. It cannot
 * be undone, and all that the process starts inherits it. These functions use libc alone and
 * allocate nothing, so they may be called between a fork and an exec. */
#pragma once

#include <stdbool.h>

/* For all of the caller's threads. Returns the connection to perch, which closes on exec, or -1 if
 * perch or the kernel has refused, and nothing has changed. */
int trace_join(const char *address);

/* From now on, what it does belongs to another trace. */
bool trace_move(int connection, const char *address);
