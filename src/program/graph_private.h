/* What graph.c and module.c share. */
#pragma once

#include "compile/choice.h"
#include "compile/esbuild.h"
#include "compile/whole.h"
#include "program/graph.h"

struct Graph {
    char *root, *cache_dir;
    Resolver resolver;
    Esbuild *esbuild;
    Chooser *chooser;
    Whole *whole;
    EmitMode mode;
    GPtrArray *modules;
    void (*compiled)(gpointer data);
    void (*warn)(const char *text, gpointer data);
    gpointer data;
    GHashTable *warned; /* the set of texts */
    guint64 clock;
    const Entry *shaper;
    guint64 shaped_at;
    guint walk, run;
    guint compiling;
    gint64 compiling_since_us;
    CacheUse use;
    const Module *first_whole; /* in the run under way; may be NULL */
    char *mode_text;
};

void module_free(gpointer data);

/* The `ready` of the graph's Whole. */
void modules_resume(const GPtrArray *modules, gpointer graph);
