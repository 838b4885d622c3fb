/* The part of a scan that stays while only test files come and go: the settings, the tools and what
 * is installed. Counted. */
#pragma once

#include "exec/nodejs.h"
#include "program/graph.h"
#include "project/project.h"

typedef struct {
    Config *config;
    Project *project;
    NodeJs *node;
    Hash installed; /* the Node version, the lock files and the installers' records */

    /* Each path whose change calls for a new ProjectState, to whether it was a file. */
    GHashTable *sources;
} ProjectState;

/* Takes *config if it succeeds. git must outlive the result. use is as for project_open. */
ProjectState *project_state_new(Config **config, const ProjectUse *use, Git *git, GError **error);
ProjectState *project_state_ref(ProjectState *state);
void project_state_unref(ProjectState *state);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProjectState, project_state_unref)

/* Those of a graph's options that come from the settings. It borrows from them. */
GraphOptions project_state_graph_options(const ProjectState *state);

void project_state_add_source(ProjectState *state, const char *path);

/* Whether a change to path, which may be a folder, calls for a new one. */
gboolean project_state_rests_on(const ProjectState *state, const char *path);

/* Whether the disk shows that one of its sources has changed since it was read. */
gboolean project_state_is_outdated(const ProjectState *state);
