/* What the TypeScript files of one tsconfig declare, read without a compiler. It lets a module's
 * way of emit be chosen the same in a cold run, a warm one and after any edit. */
#pragma once

#include "resolve/disk.h"
#include "resolve/tsconfig.h"

typedef struct Census Census;

/* Reads every file that tsconfig takes in. It borrows both arguments. */
Census *census_new(Disk *disk, const Tsconfig *tsconfig);
void census_free(Census *census);

/* Takes in changes, after disk_refresh. paths are as the watcher named them. Returns a file whose
 * change alters an answer that was given before, or NULL. */
const Entry *census_refresh(Census *census, const GPtrArray *paths, const DiskChanges *changes);

typedef enum {
    NAME_UNKNOWN,
    NAME_VALUE,
    NAME_TYPE, /* in some file it is only that */
} NameKind;

NameKind census_kind_of(Census *census, const char *name);

/* A const enum that text names and that only the compiler can resolve, or NULL. Once there is an
 * ambient one, that is all of them, since the compiler then leaves them all out. */
const char *census_enum_in(const Census *census, const char *text);
gboolean census_has_ambient_enum(const Census *census);

/* Whether some file can only be an ES module. */
gboolean census_needs_modules(Census *census);
