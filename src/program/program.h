/* A test file with all that its results depend on: the modules that it reaches, and what its runs
 * were seen to read. inputs.h records those, and compare.h tells whether the results still
 * hold, and if not, why. */
#pragma once

#include "program/graph.h"

typedef struct Program Program;

/* What a run depends on besides files. */
typedef enum {
    REACH_OUTSIDE = 1 << 0,     /* the network, or a daemon */
    REACH_ENVIRONMENT = 1 << 1, /* all of it, as anything that is traced may */
    REACH_TRACED = 1 << 2,      /* something that has joined a trace of its own */
    REACH_GAP = 1 << 3,         /* something whose reads and writes cannot be seen */
} Reach;

typedef struct {
    const char *path;    /* NULL for a common program that has no module of its own */
    const char *project; /* the runner's project name */
    char *const *setup;  /* files that are loaded first. Package names are passed over */
    char *const *inputs; /* files that it depends on unseen, as by `triggers`; may be NULL */
    Hash environment;    /* the options, the Node version and the installed packages */
    gboolean by_source;  /* another compiler runs it, so comments and types may matter */

    /* It stands for something that runs beside many test files, and lends them its inputs: a global
     * setup, or Node's preloads. It has one long run. */
    gboolean is_common;
} ProgramSpec;

/* owner is for the caller. */
Program *program_new(Graph *graph, const ProgramSpec *spec, gpointer owner);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

/* Takes new settings for the same file. */
void program_configure(Program *program, const ProgramSpec *spec);

gpointer program_owner(const Program *program);
Graph *program_graph(const Program *program);
const char *program_path(const Program *program);
gboolean program_has_baseline(const Program *program);

/* Brings every module that it reaches up to date. Returns FALSE while some are compiling; call it
 * again after the graph's `compiled`. The program is loaded from when this returns TRUE until
 * the next refresh of the graph. */
gboolean program_load(Program *program);

/* The modules that a loaded program reaches, nearest first. Borrowed until the next load. */
const GPtrArray *program_modules(const Program *program);

/* Whether a module is one that the tests write, and so no part of what they depend on. */
gboolean program_is_output(const Program *program, const Module *module);
