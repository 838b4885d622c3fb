/* A job that is a step, or the part of a wrapper between two calls of a runner. It has no tests,
 * and fails as a whole. */
#pragma once

#include "exec/link.h"
#include "exec/step_process.h"

/* The process must outlive the link. When that is freed, `after` listens to it, and it is killed
 * unless the job was done. */
Link *step_link_new(StepProcess *process, const RunnerSettings *settings, const StepHooks *after,
                    gpointer data);
