/* One thing that a test script does: a call of a runner that perch drives, or a step. */
#pragma once

#include "config/runners.h"

typedef struct {
    PartKind kind;
    guint traits; /* StepTrait */
    guint rank;
    char *package_dir;
    char *script;  /* its name there */
    char *origin;  /* "file:line" */
    char *name;    /* its text, made unique within the package */
    char *command; /* that does it for the shell */
    char *dir;
    GStrv env; /* changes, as in script/variables.h */

    char *obstacle; /* a sentence on why a call runs as a step; may be NULL */

    /* Of a call. */
    Tool tool;
    char *program;
    GStrv node_args, args;
} Part;

/* With empty lists. */
Part *part_new(void);
Part *part_copy(const Part *part);
void part_free(Part *part);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Part, part_free)

/* An empty list that frees the parts added to it. */
GPtrArray *part_list_new(void);

/* Whether it runs tests, by itself or through another. */
gboolean part_runs_tests(const Part *part);

/* Gives the steps of a list that has just been read the kinds that their places call for. */
void parts_settle(GPtrArray *parts);
