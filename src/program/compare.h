/* A program's identity, and what has changed in it since its baseline. The program is loaded. */
#pragma once

#include "program/program.h"

typedef enum {
    PROGRAM_UNKNOWN, /* it has no baseline */
    PROGRAM_SAME,
    PROGRAM_MOVED, /* the same but for comments, layout or types, so lines may have moved */
    PROGRAM_CHANGED,
} ProgramState;

typedef struct {
    ProgramState state;
    const char *path; /* the first input that changed or moved; NULL for the environment */
    gboolean is_module;
    const char *verb; /* "changed", "was created", "was deleted" */
    const char *gap;  /* if it is not known to depend on path: why it may. See program_gap */
    GPtrArray *chain; /* the paths of the modules between it and the test file */
} ProgramChange;

/* Compares it with its baseline. */
ProgramChange program_compare(Program *program);
void program_change_clear(ProgramChange *change);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProgramChange, program_change_clear)

/* Where a position in a source file, as of the baseline, is now. The line is 0 when that cannot be
 * told. */
Position program_follow(const Program *program, const char *path, Position position);

/* The hash of its modules alone, as they stand now. */
Hash program_hash_modules(const Program *program);

/* The hash of all that it depends on as things stand now. It holds no absolute path. */
Hash program_identity(Program *program);

/* Makes how things stand now its baseline. */
void program_rebase(Program *program);

/* Whether its results depend on path, or would if it existed. If so, and chain is not NULL, adds
 * the paths of the modules between, and sets *aspect. */
gboolean program_depends_on(Program *program, const char *path, GPtrArray *chain, Aspect *aspect);
