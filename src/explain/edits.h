/* The hunks by which a test's inputs differ from an earlier state, and the texts that result when
 * some are taken back. */
#pragma once

#include "base/json.h"
#include "impact/impact.h"

typedef struct Edits Edits;

Edits *edits_new(void);
void edits_free(Edits *edits);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Edits, edits_free)

/* The texts are copied. */
void edits_add_file(Edits *edits, const char *path, const char *before, const char *after);

/* A file that has changed, but cannot be taken back. */
void edits_add_unknown(Edits *edits, const char *path);
const GPtrArray *edits_unknown(const Edits *edits);

/* Puts the hunks in the order that subsets have: first those in functions that the test file runs.
 * Call it once, when all files have been added. */
void edits_rank(Edits *edits, Impact *impact, TestKey test);

guint edits_count(const Edits *edits);
const guint *edits_weights(const Edits *edits);

/* The subset of the hunks in that file. The caller frees it. */
char *edits_in_file(const Edits *edits, const char *path);

/* Calls take for each file that differs from the disk when only the subset is kept. */
typedef void (*VariantFunc)(const char *path, const char *text, gpointer data);
void edits_vary(const Edits *edits, const char *kept, VariantFunc take, gpointer data);

/* Adds `edits` to an explanation: those of the subset, or with NULL all. */
void edits_describe(const Edits *edits, const char *subset, cJSON *explanation);
