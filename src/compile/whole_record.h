/* What the compiler emitted for one program, with all that it read to do so. */
#pragma once

#include "base/json.h"
#include "compile/source_map.h"
#include "resolve/disk.h"

typedef struct WholeRecord WholeRecord;

typedef struct {
    GBytes *code; /* JavaScript with an inline source map; NULL when there is an error */
    char *error;
    Position error_position;
} WholeOutput;

/* Starts from what is stored at path, if its inputs still hold. path is NULL when the cache is off.
 * The record borrows disk and root. */
WholeRecord *whole_record_new(Disk *disk, const char *root, const char *path);
void whole_record_free(WholeRecord *record);

const WholeOutput *whole_record_output(const WholeRecord *record, const char *file);

/* Whether the disk still is as the compiler saw it when it made answer. */
gboolean whole_record_is_current(const WholeRecord *record, const cJSON *answer);

/* Adds an answer's outputs, which are for files, and stores the record. */
void whole_record_add(WholeRecord *record, const cJSON *answer, const GPtrArray *files);

/* Call it after disk_refresh. If the outputs no longer hold, it drops them and returns TRUE, with
 * the input that changed, if any did, in *cause. */
gboolean whole_record_expire(WholeRecord *record, const Entry **cause);
