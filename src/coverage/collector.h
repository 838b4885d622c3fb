/* Asks jobs for coverage, keeps what they send, has the files that no test loaded outlined, and
 * publishes the sum. Without --coverage every call returns at once. */
#pragma once

#include "base/wakeup.h"
#include "coverage/sources.h"
#include "event/publisher.h"
#include "resolve/disk.h"
#include "tree/tree.h"

typedef struct Collector Collector;

Collector *collector_new(Disk *disk, const Tree *tree, gboolean watching, Publisher *publisher,
                         Wakeup *wakeup);

void collector_free(Collector *collector);

/* sources is NULL to collect nothing. All three are borrowed until the next call. */
void collector_configure(Collector *collector, const Config *config, const CoverageSources *sources,
                         const char *node);

/* Call it before a run of the file takes away the mark that it is outdated. */
void collector_begin_run(Collector *collector, const Node *file);

/* The `coverage` field for a job, which the caller frees, or NULL. */
cJSON *collector_request(Collector *collector, const RunnerSettings *settings);

/* Takes a job's `coverage` message. */
void collector_note(Collector *collector, TestId file, const cJSON *message);

typedef enum {
    MEASURED_NOTHING, /* the job was cancelled, or its file is outdated */
    MEASURED_SOME,
    MEASURED_ALL, /* of the file's tests */
} Measured;

void collector_end_job(Collector *collector, TestId file, Measured measured);
void collector_forget(Collector *collector, TestId file);

/* Publishes the coverage if it has changed. Returns FALSE while it has to wait, and then wakes its
 * wakeup. */
gboolean collector_settle(Collector *collector);

/* The thresholds that are not met, or NULL. The caller frees it. */
char *collector_shortfall(const Collector *collector);

/* Keeps the last coverage for `perch coverage-report`. */
void collector_save(Collector *collector);
