/* Emit on disk, by module key. Several perch processes may share the folder, and it may be deleted
 * at any moment. */
#pragma once

#include "compile/emit.h"

/* The three things that decide an emit. */
typedef struct {
    Hash path; /* from the project root */
    Hash source;
    Hash options; /* with the compiler's version */
} ModuleKey;

typedef enum {
    EMIT_MISS_OFF,
    EMIT_MISS_NEW,
    EMIT_MISS_SOURCE,
    EMIT_MISS_OPTIONS,
    EMIT_MISS_FOREIGN,
    EMIT_MISS_DAMAGED,
} EmitMiss;

/* Returns the emit, which the caller unrefs, or NULL with the reason in *miss. dir is NULL when the
 * cache is off. There is no GError, because the cure for any bad entry is to compile again. */
Emit *emit_cache_lookup(const char *dir, const ModuleKey *key, EmitMiss *miss);

void emit_cache_store(const char *dir, const ModuleKey *key, const Emit *emit);

/* "src/price.ts changed". The caller frees it. */
char *emit_miss_describe(EmitMiss miss, const char *name);
