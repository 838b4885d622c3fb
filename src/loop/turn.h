/* What a turn of the loop ends with: the thing that it waits for. Each says here what ends it. */
#pragma once

enum {
    /* Long work stops after this, so that keys are answered, and goes on in the next turn. */
    TURN_US = 4000,
};

typedef enum {
    WAIT_NONE,      /* this step is done, and the turn goes on */
    WAIT_NEXT_TURN, /* its time is up */
    WAIT_USER,      /* a save or a key. There is no limit */

    /* In a thread. Node has a deadline there; the disk and git cannot be interrupted. */
    WAIT_SETTINGS,
    WAIT_SEARCH,
    WAIT_COVERAGE,

    WAIT_WATCHER, /* to walk the folders or settle a change, within the limits of watch/settler.h */
    WAIT_LISTS,   /* exec/kept_runner.c has the deadline */
    WAIT_SERVER,  /* likewise */
    WAIT_COMPILER, /* compile/esbuild.c and compile/tsc.c have the deadlines */
    WAIT_PRELOADS, /* exec/preloads.c has the deadline */
    WAIT_CASES,    /* Probara's client limits each request */

    /* The user's own code, to which Mocha gives no limit either. It is named, and q ends it. */
    WAIT_GLOBAL_SETUP,

    WAIT_JOBS,            /* exec/job.c has the deadlines, which are the user's to lift */
    WAIT_CANCELLED_JOBS,  /* they are killed after their grace */
    WAIT_GLOBAL_TEARDOWN, /* exec/kept_runner.c and loop/global_setup.c have the deadlines */
    WAIT_COUNT,
} Wait;
