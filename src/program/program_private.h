/* What program.c lends to compare.c, inputs.c and record.c. */
#pragma once

#include "program/installed.h"
#include "program/program.h"

typedef struct {
    char *path; /* as the test named it */
    Aspect aspect;
    Hash seen;           /* its fingerprint at the baseline; zero when that is not known */
    gint64 used_us;      /* when the run under way first used it, or 0 */
    gboolean is_lenient; /* what tests do to it is no change: its own run, or a lender, alters it */
    gboolean was_altered; /* by an earlier run of its own */
    gboolean pinned;      /* it comes from the settings, not from a run */
} Input;

struct Program {
    Graph *graph;
    gpointer owner;
    char *path, *project;
    GStrv setup;
    Hash environment;
    gboolean by_source, is_common;

    GHashTable *inputs;  /* the set of Input */
    GHashTable *named;   /* the set of Entry whose readers hold this program */
    GHashTable *writes;  /* each path that the last run wrote, to when it first did */
    GHashTable *altered; /* the folders that hold those, and the paths whose mode it set, to how */
    GHashTable *outputs; /* the set of Entry that runs wrote and then loaded as modules */
    GPtrArray *modules;  /* from the last load; NULL when that is out of date */
    guint64 loaded_at;

    Installed *installed; /* may be NULL */
    char *gap;            /* in the record of its runs, or NULL */

    /* Of the run under way, or the last one. */
    Reach reach;
    GHashTable *loaded; /* the set of paths that have yet to join `installed` */
    gint64 began_ns, last_used_us;
    gboolean has_changed_input;

    /* From a load that had to wait, until the next whole walk. */
    GQueue pending;  /* Module: met, but their imports not yet followed */
    GHashTable *met; /* the set of Module; may be NULL */

    gboolean has_baseline;
    gboolean held_before_write;          /* of a module, by the run under way */
    Hash baseline, baseline_environment; /* the first is of the modules */
    guint64 baseline_at;
    gboolean has_sought_record;
    Hash recorded; /* of what is on disk about it */
};

/* Adds the input unless it is there, and returns it. */
Input *program_input(Program *program, const char *path, Aspect aspect);

/* The entry at path, which will have the program checked when it changes. */
Entry *program_entry(Program *program, const char *path);

/* As things stand now. */
Hash program_input_fingerprint(Program *program, const Input *input);

/* Whether a common program changes the input itself, so that it cannot count. */
gboolean program_ignores(Program *program, const Input *input);

/* Walks the modules again, so that each one's `via` leads back to the test file. Returns
 * FALSE while some are compiling. */
gboolean program_retrace(Program *program);

/* The module and all that it reaches, which the caller frees, or NULL while some are compiling. */
GPtrArray *program_reach(const Program *program, Module *module);
