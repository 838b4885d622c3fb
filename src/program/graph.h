/* The project's modules and their imports. A module is read, compiled and resolved when a program
 * first reaches it, and again after its file changed. */
#pragma once

#include "compile/compile.h"
#include "compile/emit_cache.h"
#include "resolve/resolve.h"

typedef struct Graph Graph;
typedef struct Module Module;

typedef struct {
    Module *target; /* NULL unless it is one of the project's */
    gboolean left_to_node;
} Edge;

/* Open for reading. It lives as long as the graph does. */
struct Module {
    Graph *graph;
    Entry *entry;
    ModuleKey key;
    ModuleKey emit_key;    /* the same, but under whole-program emit of the compiler's output */
    char *tsc_reason;      /* why it has whole-program emit, or NULL */
    const Entry *cause;    /* another file whose change had it compiled again, or NULL */
    gboolean is_run;       /* its emit is run, not only scanned for imports */
    Emit *emit;            /* NULL for a file that is not a script, or is not there */
    Emit *previous;        /* the emit before, if it differs only in where its code came from */
    GArray *edges;         /* Edge: one for each of the emit's imports */
    GPtrArray *missed;     /* Entry: what its imports looked for in vain */
    GHashTable *importers; /* the set of Module */
    Hash behaviour;        /* of what it does, by itself */
    Hash links;            /* of where its imports lead */
    guint64 edited_at;     /* the graph's clock when its bytes last changed */
    guint64 changed_at;    /* when its behaviour or its links did */
    gboolean outdated, compiling;
    gboolean fresh;      /* compiled, and not yet counted in a run */
    EmitMiss miss;       /* why it was compiled */
    guint walk, counted; /* the last walk that met it, and the last run that counted it */
    Module *via;         /* the module from which that walk came */
};

typedef enum {
    EMIT_CHOSEN,   /* whole-program emit for just the modules that would be wrong without it */
    EMIT_ISOLATED, /* one file at a time, by esbuild */
    EMIT_WHOLE,    /* every TypeScript module by the project's own compiler */
} EmitMode;

typedef struct {
    const char *root;
    const char *cache_dir;           /* NULL for no cache */
    const char *tsconfig;            /* replaces the nearest one; may be NULL */
    WatchFunc watch;                 /* may be NULL */
    void (*compiled)(gpointer data); /* a module that was compiling is ready */
    gpointer data;
    void (*warn)(const char *text, gpointer data); /* once for each text; may be NULL */
    const cJSON *options; /* compiler options laid over every tsconfig's; may be NULL */
    EmitMode mode;
    const char *node; /* runs the project's TypeScript; NULL for the first on PATH */
    Hash installed;   /* of the installed packages, on which whole-program emit depends */

    /* Packages of ES modules in which TypeScript may use CommonJS all the same. May be NULL. */
    char *const *commonjs_folders;
} GraphOptions;

/* Free every Program before its graph. */
Graph *graph_new(const GraphOptions *options);
void graph_free(Graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Graph, graph_free)

/* Gets the compiler ready for the next save. */
void graph_rest(Graph *graph);

/* What is compiling, as in "esbuild to compile src/a.ts", or NULL. The caller frees it. */
char *graph_describe_wait(const Graph *graph);

const Resolver *graph_resolver(const Graph *graph);

/* Moves on with each refresh. */
guint64 graph_clock(const Graph *graph);

/* The last config file or probed path to change after a time, or NULL. */
const Entry *graph_resolution_input_since(const Graph *graph, guint64 clock);

/* The clock when a file last changed that a test has loaded from a package, or 0. */
guint64 graph_installed_revised_at(const Graph *graph);

/* A change that outdates every program whose record has a gap, whatever it is known to read. Common
 * programs heed it only with is_for_all. */
void graph_note_loose_change(Graph *graph, const char *path, gboolean is_for_all);

Module *module_of(Graph *graph, Entry *entry);

/* Brings one module up to date. Returns FALSE while it is compiling. */
gboolean module_load(Module *module);

/* Compiles text by itself, as if it stood at path, and keeps nothing of it. The graph's `compiled`
 * follows done. */
void graph_compile_text(Graph *graph, const char *path, const char *text, CompileFunc done,
                        gpointer data);

/* Starts a walk: no module has been met by it. */
guint graph_begin_walk(Graph *graph);

/* Takes in that the paths may have changed. Calls suspect with each Program that names one, or that
 * imports its way to one, nearest first, and with the number of imports between. Returns TRUE if
 * any other program may be affected too. */
typedef void (*SuspectFunc)(gpointer program, guint distance, gpointer data);
gboolean graph_refresh(Graph *graph, const GPtrArray *paths, SuspectFunc suspect, gpointer data);

/* Takes all but root and the callbacks anew, and has every module resolve its imports again. */
void graph_configure(Graph *graph, const GraphOptions *options);

typedef struct {
    guint compiled, reused;
    const Module *first_compiled; /* may be NULL */
    double compile_ms;            /* during which something was compiling */

    /* "whole-program emit, since src/a.ts uses decorator metadata", or NULL when each module was
     * compiled by itself. Borrowed until the next call. */
    const char *mode;
} CacheUse;

/* Counts a module as used by the run under way, once. */
void graph_count(Module *module);

/* The counts since the last call. */
CacheUse graph_take_cache_use(Graph *graph);
