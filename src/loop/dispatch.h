/* Does what the scheduler says is next, and keeps processes waiting for what comes after. */
#pragma once

#include "loop/file_run.h"
#include "loop/global_setup.h"

typedef struct Dispatch Dispatch;

typedef struct {
    gboolean watching, only_lists;
    const Tree *tree;
    Scheduler *scheduler;
    Files *files;
    FileRuns *file_runs;
    GlobalSetups *setups;
    Steps *steps;
    Pool *pool;
    Forecast *forecast;
    Wakeup *wakeup;
} DispatchParts;

Dispatch *dispatch_new(const DispatchParts *parts);
void dispatch_free(Dispatch *dispatch);

/* config is borrowed until the next call. */
void dispatch_configure(Dispatch *dispatch, const Config *config);

/* A numbered run has begun. */
void dispatch_begin_run(Dispatch *dispatch);

/* A step has ended, and the run may have other files now. */
void dispatch_follow_step(Dispatch *dispatch);

/* Starts all that may start. There is nothing to wait for once the scheduler is at rest. */
Wait dispatch_advance(Dispatch *dispatch);

/* Starts processes ahead of the next save. */
void dispatch_prepare(Dispatch *dispatch, const Scan *scan);

/* No more are started ahead. */
void dispatch_stop(Dispatch *dispatch);
