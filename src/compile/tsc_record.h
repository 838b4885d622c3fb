/* What the compiler emitted for one program, with all that it read to do so. */
#pragma once

#include "base/json.h"
#include "compile/source_map.h"
#include "resolve/disk.h"

typedef struct TscRecord TscRecord;

typedef struct {
    GBytes *code; /* JavaScript with an inline source map; NULL when there is an error */
    char *error;
    Position error_position;
} TscOutput;

/* Starts from what is stored at path, if its inputs still hold. path is NULL when the cache is off.
 * The record borrows disk and root. */
TscRecord *tsc_record_new(Disk *disk, const char *root, const char *path);
void tsc_record_free(TscRecord *record);

const TscOutput *tsc_record_output(const TscRecord *record, const char *file);

/* Whether the disk still is as the compiler saw it when it made answer. */
gboolean tsc_record_is_current(const TscRecord *record, const cJSON *answer);

/* Adds an answer's outputs, which are for files, and stores the record. */
void tsc_record_add(TscRecord *record, const cJSON *answer, const GPtrArray *files);

/* Call it after disk_refresh. If the outputs no longer hold, it drops them and returns TRUE, with
 * the input that changed, if any did, in *cause. */
gboolean tsc_record_expire(TscRecord *record, const Entry **cause);
