/* One tsconfig.json, with all that it extends laid under it. */
#pragma once

#include "base/json.h"

typedef struct {
    char *path;
    cJSON *options;        /* compilerOptions, with `outDir` and `rootDir` absolute */
    char *base_url;        /* absolute; may be NULL */
    char *paths_dir;       /* the folder of the file that gave `paths` */
    GPtrArray *references; /* absolute paths of tsconfig files */
    GPtrArray *files, *include, *exclude; /* Glob; each may be NULL */
    char *error;   /* why it, or a file that it extends, cannot be used; may be NULL */
    char *warning; /* that a file which it extends is missing; may be NULL */
} Tsconfig;

/* Whether path is a file. It is called for each one before it is read. */
typedef gboolean (*ClaimFunc)(const char *path, gpointer data);

/* As json_read_file. */
typedef cJSON *(*ReadJsonFunc)(const char *path, gpointer data, GError **error);

Tsconfig *tsconfig_read(const char *path, ClaimFunc claim, ReadJsonFunc read_json, gpointer data);

/* One with no file, which takes in all beneath the folder of path. */
Tsconfig *tsconfig_new(const char *path);

/* Lays compiler options over its own. */
void tsconfig_lay(Tsconfig *tsconfig, const cJSON *options);

/* Accepts NULL. */
void tsconfig_free(Tsconfig *tsconfig);

/* Whether its `files`, `include` and `exclude` take in file. */
gboolean tsconfig_covers(const Tsconfig *tsconfig, const char *file);

/* Whether it may take in a file beneath dir. */
gboolean tsconfig_reaches(const Tsconfig *tsconfig, const char *dir);

/* The folder that holds all that it takes in. The caller frees it. */
char *tsconfig_top(const Tsconfig *tsconfig);
