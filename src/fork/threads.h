/* fork() keeps only the calling thread, and Node cannot do without its others. So each is stopped
 * in a signal handler, where all of its state lies in memory, and the child starts a thread that
 * picks that state up. This leans on glibc's thread blocks, on x86-64. */
#pragma once

#include <sys/types.h>

/* Stops every other thread at a moment when it waits for work. Returns why it cannot, or NULL. The
 * caller is the main thread, and has blocked all signals. */
const char *threads_park(void);

/* In the parent, lets them go on. */
void threads_release(void);

/* As fork(), while they are parked. */
pid_t threads_fork(void);

/* In the child, brings them back. Returns whether it could. */
int threads_revive(void);
