/* When perch will not run a package's tests. The wrong environment can mean the wrong database, so
 * what a test script leaves in doubt is never guessed. */
#pragma once

#include "config/config.h"
#include "project/script.h"

/* Among the arguments of the script's runner. */
typedef struct {
    gboolean files, values; /* the script computes them */
    gboolean global_setup;  /* one that only `node --test` itself would run */
} Doubts;

/* NULL once the user's config has settled every doubt; else the message, which the caller frees. */
char *refusal_for(const Config *config, const Manifest *manifest, const RunnerCall *call,
                  Doubts doubts);

/* Takes the words that hold SHELL_UNKNOWN out of the list, and returns whether there were any. */
gboolean refusal_drop_unknown(GStrv words);
