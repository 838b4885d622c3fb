/* The runners and the steps of one package. */
#pragma once

#include "project/setup.h"
#include "project/use.h"
#include "script/reader.h"

/* What the readings of a project's packages have in common. */
typedef struct {
    const Config *config;
    const ProjectUse *use;
    ScriptReader reader;
    Diagnostics *diagnostics;
    GHashTable *calls;   /* a folder to how many setups run there */
    GHashTable *scripts; /* the set of the names that a package has had, of those that are wanted */
} PackageReading;

typedef struct {
    /* At least one, in the order in which they claim files: one for each runner that the scripts
     * call or, if `test` runs no tests, for each that has settings in the package's folder. */
    GPtrArray *setups;
    GPtrArray *steps; /* Part */
    gboolean decides; /* its test script says which tests there are */
    GStrv others;     /* its other scripts that call a runner */

    /* The steps from this rank on follow the tests of the members, which the script leaves to a
     * program such as turbo. 0 if it does not. */
    guint members_rank;
} Package;

void package_free(Package *package);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Package, package_free)

typedef enum {
    PACKAGE_ALONE,     /* or a member */
    PACKAGE_WORKSPACE, /* the root of one */
    PACKAGE_UNWANTED,  /* such a root, whose script is not to be read */
} PackageKind;

Package *package_read(PackageReading *reading, const char *dir, PackageKind kind, GError **error);
