/* --grep, --fgrep and --invert. */
#pragma once

#include "base/hash.h"
#include "config/config.h"
#include "tree/tree.h"

typedef struct Grep Grep;

/* NULL when the config leaves no test out. */
Grep *grep_new(const Config *config);
void grep_free(Grep *grep);

/* grep may be NULL. */
gboolean grep_admits(const Grep *grep, const Node *test);

/* Two that admit the same tests hash the same. grep may be NULL. */
Hash grep_hash(const Grep *grep);
