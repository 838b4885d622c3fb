/* What graph.c lends to the rest of this folder. */
#pragma once

#include "compile/esbuild.h"
#include "compile/needs_tsc.h"
#include "compile/tsc_emit.h"
#include "program/graph.h"

struct Graph {
    char *root, *cache_dir;
    Resolver resolver;
    Esbuild *esbuild;
    NeedsTsc *needs_tsc;
    TscEmit *tsc_emit;
    EmitMode mode;
    GStrv commonjs_folders; /* may be NULL */
    GPtrArray *modules;
    void (*compiled)(gpointer data);
    void (*warn)(const char *text, gpointer data);
    gpointer data;
    GHashTable *warned; /* the set of texts */
    guint64 clock;
    const Entry *resolution_input;
    guint64 resolution_changed_at;
    GHashTable *installed_sets; /* half of its key to each Installed */
    guint64 installed_revised_at;
    struct {
        char *path; /* of the last */
        guint64 at, for_all_at;
    } loose;
    guint walk, tally_round;
    guint compiling;
    gint64 compiling_since_us;
    CacheUse use;
    const Module *first_by_tsc; /* in the run under way; may be NULL */
    char *mode_text;
};

void module_free(gpointer data);

/* The `ready` of the graph's TscEmit. */
void modules_resume(const GPtrArray *modules, gpointer graph);
