/* Which modules cannot be compiled one at a time, and why. */
#pragma once

#include "resolve/disk.h"
#include "resolve/tsconfig.h"

typedef struct NeedsTsc NeedsTsc;

typedef struct {
    const char *path, *text;
    const Tsconfig *tsconfig; /* in force for it */
} Source;

NeedsTsc *needs_tsc_new(Disk *disk);
void needs_tsc_free(NeedsTsc *needs_tsc);

/* Call it before any Tsconfig that it was given is freed. */
void needs_tsc_forget(NeedsTsc *needs_tsc);

/* As ts_names_refresh, for every tsconfig. */
const Entry *needs_tsc_refresh(NeedsTsc *needs_tsc, const GPtrArray *paths,
                               const DiskChanges *changes);

/* For a file whose package has no `type`: whether it is one of a project of ES modules. */
gboolean needs_tsc_finds_module(NeedsTsc *needs_tsc, const Source *source);

/* "uses decorator metadata", or NULL if esbuild will do. The caller frees it. */
char *needs_tsc_reason(NeedsTsc *needs_tsc, const Source *source, gboolean is_module);

/* Whether the compiler must emit const enums, for the modules that esbuild compiles. */
gboolean needs_tsc_needs_enums(NeedsTsc *needs_tsc, const Tsconfig *tsconfig);
