/* TscEmit-program emit: the JavaScript that the project's own compiler makes of a module. It comes
 * from the cache while every input of the program holds, and only otherwise from the compiler. */
#pragma once

#include "compile/tsc_record.h"

typedef struct TscEmit TscEmit;

typedef struct {
    const char *root, *cache_dir, *node; /* all but root may be NULL */
    const cJSON *options;
    Hash installed;

    /* The users that were told to wait can ask again. It is never called from a function here. */
    void (*ready)(const GPtrArray *users, gpointer data);
    gpointer data;
} TscEmitOptions;

TscEmit *tsc_emit_new(Disk *disk, const TscEmitOptions *options);
void tsc_emit_free(TscEmit *tsc_emit);

/* Starts afresh if the options differ. */
void tsc_emit_configure(TscEmit *tsc_emit, const TscEmitOptions *options);

/* One way to compile a tsconfig's program. */
typedef struct {
    const char *tsconfig;
    gboolean is_module, keeps_enums;
} TscEmitSpec;

/* Returns NULL when user has to wait for `ready`. The output is borrowed until the next call here,
 * or the next turn of the main loop. */
const TscOutput *tsc_emit_output(TscEmit *tsc_emit, const TscEmitSpec *spec, const char *file,
                                 gpointer user);

/* Call it after disk_refresh. Calls outdate with each user whose output no longer holds, and the
 * input that changed, which may be NULL. */
typedef void (*OutdateFunc)(gpointer user, const Entry *cause, gpointer data);
void tsc_emit_refresh(TscEmit *tsc_emit, OutdateFunc outdate, gpointer data);
