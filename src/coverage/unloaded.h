/* The coverage of source files that no test has loaded. Only a parser can tell what there is to
 * cover in them, so Node is asked, in a thread. */
#pragma once

#include "base/hash.h"
#include "event/file_coverage.h"

typedef struct Unloaded Unloaded;

typedef struct {
    void (*unmeasurable)(const char *path, const char *problem, gpointer data);
    void (*answered)(gpointer data);
    gpointer data;
} UnloadedHooks;

Unloaded *unloaded_new(const UnloadedHooks *hooks);
void unloaded_free(Unloaded *unloaded);

/* erased_mode is that of --erased-coverage-mode. Returns NULL for a file that is not to count, and
 * for a version that is not known yet, which the next unloaded_ask asks about. Not to be called
 * while busy. */
const FileCoverage *unloaded_get(Unloaded *unloaded, const char *path, Hash version,
                                 const char *erased_mode);

/* Returns whether there was anything to ask. If so, it is busy until `answered`. cache_dir is where
 * the instrumenter may keep its work, or NULL. */
gboolean unloaded_ask(Unloaded *unloaded, const char *node, const char *cache_dir);
gboolean unloaded_is_busy(const Unloaded *unloaded);
