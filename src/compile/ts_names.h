/* What the TypeScript files of one tsconfig declare, read without a compiler. It lets a module's
 * way of emit be chosen the same in a cold run, a warm one and after any edit. */
#pragma once

#include "resolve/disk.h"
#include "resolve/tsconfig.h"

typedef struct TsNames TsNames;

/* Reads every file that tsconfig takes in. It borrows both arguments. */
TsNames *ts_names_new(Disk *disk, const Tsconfig *tsconfig);
void ts_names_free(TsNames *ts_names);

/* Takes in changes, after disk_refresh. paths are as the watcher named them. Returns a file whose
 * change alters an answer that was given before, or NULL. */
const Entry *ts_names_refresh(TsNames *ts_names, const GPtrArray *paths,
                              const DiskChanges *changes);

typedef enum {
    NAME_UNKNOWN,
    NAME_VALUE,
    NAME_TYPE, /* in some file it is only that */
} NameKind;

NameKind ts_names_kind_of(TsNames *ts_names, const char *name);

/* A const enum that text names and that only the compiler can resolve, or NULL. Once there is an
 * ambient one, that is all of them, since the compiler then leaves them all out. */
const char *ts_names_enum_in(const TsNames *ts_names, const char *text);
gboolean ts_names_has_ambient_enum(const TsNames *ts_names);

/* Whether some file can only be an ES module. */
gboolean ts_names_needs_modules(TsNames *ts_names);
