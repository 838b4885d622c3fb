/* For each test, the versions of the files with which it last passed. It is kept in the cache, with
 * the texts of those that git does not ignore. */
#pragma once

#include "impact/impact.h"
#include "program/program.h"
#include "tree/tree.h"

typedef struct LastPasses LastPasses;

typedef struct {
    GRefString *path;
    Hash version;
} FileVersion;

LastPasses *last_passes_new(const char *root, const char *cache_dir, Impact *impact);
void last_passes_free(LastPasses *passes);

/* Takes the current passes in the file. */
void last_passes_note(LastPasses *passes, const Node *file, Program *program);

/* FileVersion, borrowed until the next note, or NULL. That of an error is from when its file last
 * had none. */
const GArray *last_passes_find(LastPasses *passes, const Node *node);

/* Writes what is new, in the background. */
void last_passes_save(LastPasses *passes);
