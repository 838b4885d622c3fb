/* What a project is opened for. */
#pragma once

#include "config/config.h"
#include "script/knowledge.h"

typedef struct {
    gboolean runs, watching; /* without the first, no step will run */
    Knowledge *knowledge;    /* gains what the opening finds out; may be NULL */
    char *const *scripts;    /* that the user has added since the start; may be NULL */
    guint node_major, node_minor;
} ProjectUse;

/* Whether the user has named the tests to run, by their files, titles or ids. */
gboolean config_names_tests(const Config *config);

/* Whether only some of the tests are to run, for that or any other reason. */
gboolean config_selects(const Config *config);
