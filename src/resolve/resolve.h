/* Which project file an import names, by the rules of TypeScript and then of Node. It is done here,
 * not by esbuild, because every path that was tried and not found has to be watched too. */
#pragma once

#include "resolve/manifests.h"

typedef struct {
    Disk *disk;
    Manifests *manifests;
    const char *root;
} Resolver;

typedef struct {
    Entry *entry; /* NULL for a built-in or installed module, and for one that is missing */

    /* Node can find it too, and has the last word, since it knows the run's export conditions. */
    gboolean left_to_node;
} Resolution;

/* from is the importer's real path. Adds the Entry of each path that was not there to missed,
 * which may be NULL. */
Resolution resolve_import(const Resolver *resolver, const char *from, const char *specifier,
                          gboolean is_require, GPtrArray *missed);
