/* The signs on disk that a package uses a foreign runner. */
#pragma once

#include "config/runners.h"
#include "project/diagnostics.h"

/* A package's package.json. */
typedef struct {
    const char *dir;
    const char *path;  /* NULL when the folder has none, as a root may not */
    const cJSON *json; /* likewise */
} Manifest;

/* The package.json of the package that Node would find from dir, or NULL. The caller frees it. */
char *package_find_manifest(const char *name, const char *dir);

/* That package's version if it is before major.minor, else NULL. The caller frees it. */
char *package_version_before(const char *name, const char *dir, int major, int minor);

/* NULL if Node would find the foreign tool from dir; else what to tell the user, which the caller
 * frees. */
char *tool_check_installed(Tool tool, const char *dir);

/* The file that configures a foreign tool in this package, which notes owns, or NULL. */
const char *tool_find_config(Tool tool, const Manifest *manifest, Diagnostics *diagnostics);

/* Whether that config seems to list projects. It is not run, so this goes by its words. */
gboolean tool_config_has_projects(const char *path);

gboolean manifest_depends_on(const Manifest *manifest, const char *package);
