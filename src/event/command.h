/* What the screen and other clients ask of the loop. A command says how things are to be, so two
 * clients cannot undo each other by sending the same. Events that it causes may be sent before it
 * returns. */
#pragma once

#include "event/result.h"

typedef enum {
    COMMAND_SET_SCOPE,        /* to nodes; none means everything. Runs nothing */
    COMMAND_SCOPE_TO_CALLERS, /* of the function at target, which is FILE:LINE */
    COMMAND_RUN,              /* the scope, changed or not */
    COMMAND_RUN_PENDING,      /* what failed or is stale in the scope */
    COMMAND_REPEAT,           /* the scope, until a test fails */
    COMMAND_EXPLAIN,          /* nodes[0] */
    COMMAND_SET_AUTO_RERUN,   /* to on */
    COMMAND_SET_FOCUS,        /* likewise */
    COMMAND_CANCEL,           /* lets teardown finish; a second one kills */
    COMMAND_DEBUG,            /* run nodes[0] under an inspector */
    COMMAND_UPDATE,           /* run nodes[0], and write its snapshots */
    COMMAND_SET_TARGET,       /* to target, or to the next when that is NULL. The scope stays */
    COMMAND_ADD_SCRIPT,       /* take in the package script that target names */
    COMMAND_DROP_PATTERNS,    /* take in the files that those of the command line leave out */
    COMMAND_RELOAD,           /* restart runners, find files again, run */
    COMMAND_CLEAR_RESULTS,
    COMMAND_SUSPEND, /* stop the tests and their deadlines; the caller then stops perch */
    COMMAND_RESUME,
    COMMAND_FINISH,         /* now, with the scope's code */
    COMMAND_RUN_AND_FINISH, /* after running what is stale */
    COMMAND_ABORT,          /* with EXIT_INTERRUPTED */
} CommandKind;

typedef struct {
    CommandKind kind;
    const TestId *nodes; /* borrowed for the call */
    guint node_count;
    const char *target;
    gboolean on;
} Command;

typedef void (*CommandFunc)(const Command *command, gpointer data);
