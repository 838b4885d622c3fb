/* The package.json and tsconfig files in force for a source file, read once and remembered. Each
 * question adds the files that its answer came from to the disk's trail. */
#pragma once

#include "base/json.h"
#include "resolve/disk.h"
#include "resolve/tsconfig.h"

typedef struct Manifests Manifests;

typedef struct {
    char *dir;
    cJSON *json; /* NULL when it cannot be read, which Node then reports */
} Package;

/* tsconfig, if not NULL, replaces the nearest one. */
Manifests *manifests_new(Disk *disk, const char *root, const char *tsconfig);
void manifests_free(Manifests *manifests);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Manifests, manifests_free)

/* Has compiler options laid over every tsconfig's, and apply where there is none. Call it first. */
void manifests_lay_options(Manifests *manifests, const cJSON *options);

/* Frees every Package and Tsconfig given out, to read them again. */
void manifests_forget(Manifests *manifests);

/* The package whose folder is dir, or NULL. */
const Package *manifests_package_at(Manifests *manifests, const char *dir);

/* The nearest package around file, or NULL. */
const Package *manifests_package_of(Manifests *manifests, const char *file);

/* The nearest tsconfig.json, or the project that it refers to for file. NULL when there is none. */
const Tsconfig *manifests_tsconfig_of(Manifests *manifests, const char *file);
