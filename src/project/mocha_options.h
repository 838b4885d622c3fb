/* Mocha's options, from its arguments and its config files, under their long names. */
#pragma once

#include "base/json.h"

typedef enum {
    MOCHA_USE_APPLIED,
    MOCHA_USE_NEEDLESS, /* it is about output, or perch does that anyway */
    MOCHA_USE_MISSING,  /* it changes a result, and only Mocha itself has it */
    MOCHA_USE_UNKNOWN,  /* Mocha passes over it, unless it is a flag of Node's that perch lacks */
    MOCHA_USE_NODE,     /* Mocha hands it on to Node */
} MochaUse;

typedef struct {
    char *name;
    char *value;  /* "true" or "false" for a switch */
    char *origin; /* "file:line" */
    MochaUse use;
} MochaOption;

/* A list of MochaOption. Add the sources that win first. */
GPtrArray *mocha_options_new(void);
void mocha_options_add_args(GPtrArray *options, char *const *args, const char *origin);
void mocha_options_add_object(GPtrArray *options, const cJSON *object, const char *file);

/* The option that wins, or NULL. */
const MochaOption *mocha_options_get(const GPtrArray *options, const char *name);
gboolean mocha_options_is_on(const GPtrArray *options, const char *name);

/* Every value of a list, with commas read as Mocha does if split. The caller frees them. */
GStrv mocha_options_list(const GPtrArray *options, const char *name, gboolean split);
