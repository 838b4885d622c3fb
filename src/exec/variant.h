/* Texts that one job gets in place of some files. They are in memory alone. */
#pragma once

#include "base/json.h"
#include "program/graph.h"

typedef struct Variant Variant;

/* With compiles, its scripts get an emit too. The graph's `compiled` follows each. */
Variant *variant_new(Graph *graph, gboolean compiles);
void variant_free(Variant *variant);

void variant_add(Variant *variant, const char *path, const char *text);
gboolean variant_is_compiling(const Variant *variant);

/* Whether the system has refused the memory for a text. */
gboolean variant_is_incomplete(const Variant *variant);

/* The emit that takes the place of the module's own, or else that. variant may be NULL. */
const Emit *variant_emit(const Variant *variant, const Module *module);

/* From each path to one at which another process can read its text. The caller frees it. */
cJSON *variant_describe(const Variant *variant);
