/* The project's packages, and which of their setups a test file belongs to. */
#pragma once

#include "project/setup.h"
#include "project/use.h"

typedef struct {
    GPtrArray *setups;     /* Setup: those from `runners`, the members' by path, then the root's */
    GHashTable *dirs;      /* the set of the packages' folders */
    GPtrArray *absorbed;   /* Setup: members' that the root's projects stand in for */
    GPtrArray *steps;      /* Part */
    GStrv other_scripts;   /* that call a runner, and are not taken in */
    gboolean follows_disk; /* the words of a call depend on which files there are */
    gboolean is_whole;     /* perch was started where one would type `npm test` */
} Packages;

Packages *packages_read(const Config *config, const ProjectUse *use, Git *git,
                        Diagnostics *diagnostics, GError **error);
void packages_free(Packages *packages);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Packages, packages_free)

/* rules, narrowed so that a setup stays out of other packages unless its spec leads there. */
WalkRules packages_rules_for(const Packages *packages, const Setup *setup, const WalkRules *rules);

/* The first setup of the package that holds path, else the root's. */
Setup *packages_nearest(const Packages *packages, const char *path);

/* The first setup that finds or lists path, else the nearest. */
Setup *packages_owner(const Packages *packages, const WalkRules *rules, const char *path);

/* Whether the runner of setup has listed path, and no other package has the say over it. */
gboolean packages_list_has(const Packages *packages, const Setup *setup, const char *path);

/* The other calls of setup's runner, in the same folder, that take path too. The caller frees the
 * array. */
GPtrArray *packages_repeating(const Packages *packages, const Setup *setup, const char *path);

/* Whether setup would find path, or its runner might list it, were it a file. */
gboolean packages_may_find(const Packages *packages, const Setup *setup, const WalkRules *rules,
                           const char *path);
