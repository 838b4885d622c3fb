/* Which modules cannot be compiled one at a time, and why. */
#pragma once

#include "resolve/disk.h"
#include "resolve/tsconfig.h"

typedef struct Chooser Chooser;

typedef struct {
    const char *path, *text;
    const Tsconfig *tsconfig; /* in force for it */
} Source;

Chooser *chooser_new(Disk *disk);
void chooser_free(Chooser *chooser);

/* Call it before any Tsconfig that it was given is freed. */
void chooser_forget(Chooser *chooser);

/* As census_refresh, for every tsconfig. */
const Entry *chooser_refresh(Chooser *chooser, const GPtrArray *paths, const DiskChanges *changes);

/* For a file whose package has no `type`: whether it is one of a project of ES modules. */
gboolean chooser_finds_module(Chooser *chooser, const Source *source);

/* "uses decorator metadata", or NULL if esbuild will do. The caller frees it. */
char *chooser_reason(Chooser *chooser, const Source *source, gboolean is_module);

/* Whether the compiler must emit const enums, for the modules that esbuild compiles. */
gboolean chooser_needs_enums(Chooser *chooser, const Tsconfig *tsconfig);
