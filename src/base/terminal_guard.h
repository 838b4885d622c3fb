/* Cleans up after perch however it ends, SIGKILL included, from a supervisor process. */
#pragma once

#include <glib.h>

typedef struct TerminalGuard TerminalGuard;

/* Remembers the present modes of the terminal at fd. Should perch die before the guard is
 * released, puts them back and writes reset to the terminal. NULL when no supervisor could start.
 */
TerminalGuard *terminal_guard_new(int fd, const char *reset);

/* Ends the guard, leaving the terminal alone. Accepts NULL. */
void terminal_guard_release(TerminalGuard *guard);
