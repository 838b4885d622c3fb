/* A setup, and what it is made from, as the readers of each runner's call share them. */
#pragma once

#include "config/config.h"
#include "project/foreign.h"
#include "project/search.h"
#include "project/use.h"
#include "script/part.h"

typedef struct {
    const Config *config;
    Tool tool;
    RunnerSettings *base; /* what the test script gives any runner */
    RunnerSettings *settings;
    RunnerSettings
        *imported[TOOL_COUNT]; /* for its files that import another runner; made on demand */
    char *source;              /* the file that says that the package uses tool; may be NULL */
    FileList *list;            /* NULL unless a foreign runner is asked for the files */
    GPtrArray *searches;       /* Search: where they are otherwise */
    GPtrArray *ignore;         /* Glob */
    GStrv folder_globs;        /* what Mocha takes from a folder; NULL if its rules do not apply */
    gboolean has_spec;         /* it says where the tests are, and may reach into other packages */
    gboolean is_configured;    /* by a runner's config or a test script */
    gboolean is_called;        /* the script calls its runner, whose rules then apply exactly */
    gboolean passes_with_no_file, passes_with_no_test;
    char *name;     /* of that call; may be NULL */
    char *obstacle; /* a sentence on why perch cannot make that call, or NULL */
} Setup;

typedef struct {
    const Config *config;
    const Manifest *manifest;
    const Part *call;
    Tool tool; /* call's, unless a config file or --runner says otherwise. With TOOL_NONE, Mocha's
                  settings apply if there are any */
    const char *source; /* that config file */
    const ProjectUse *use;
    guint index; /* among the setups of its package */
} SetupPlan;
