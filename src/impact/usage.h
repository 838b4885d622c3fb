/* What one test file's last whole run executed, module by module, and its place in the cache. */
#pragma once

#include "base/hash.h"

typedef struct {
    GRefString *path;      /* interned */
    Hash version;          /* the fingerprint of the file as it ran */
    GRefString *functions; /* see impact/functions.h */
} ModuleUse;

typedef struct {
    GArray *modules;    /* ModuleUse */
    gboolean is_opaque; /* it started a process or a thread, which may have run anything */
} Usage;

Usage *usage_new(void);
void usage_free(Usage *usage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Usage, usage_free)

/* NULL if it did not load that module. */
const ModuleUse *usage_find(const Usage *usage, const char *path);

/* A test file, as one runner's project sees it. */
typedef struct {
    const char *path, *project;
} TestKey;

void usage_save(const Usage *usage, TestKey test, const char *root, const char *cache_dir);

/* NULL if there is none. */
Usage *usage_restore(TestKey test, const char *root, const char *cache_dir);
