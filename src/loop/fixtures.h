/* GlobalSetupKind setup: --global-setup, and Mocha's global fixtures. Each runs once, in a process
 * that stays until its teardown, and no file that it serves starts before it is ready. */
#pragma once

#include "loop/units.h"

typedef enum {
    FIXTURES_SAME,
    FIXTURES_CHANGED,
    FIXTURES_UNKNOWN, /* their modules are still compiling */
} FixturesState;

/* Starts the global setups that the unit needs. Returns FALSE while it has to wait for them, and
 * sets *failure, borrowed, if one has failed. */
gboolean fixtures_prepare(const Unit *unit, const char **failure);

/* Call it when the graph has compiled something. */
void fixtures_resume_imports(const Loop *loop);

/* Whether the code of any has changed since it was set up. */
FixturesState fixtures_compare(Loop *loop);

/* Those that have failed get another try. */
void fixtures_forget_failures(Loop *loop);

/* Turns the main loop until all are torn down. Returns the first failure, which the caller frees.
 */
char *fixtures_tear_down(Loop *loop);
