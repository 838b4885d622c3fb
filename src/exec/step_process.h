/* The processes of one step. They may outlast its job: a wrapper waits in a probe while the tests
 * run, and a server that a step has left goes on serving them. */
#pragma once

#include "config/runner_settings.h"
#include "exec/launch.h"
#include "script/report.h"

typedef struct StepProcess StepProcess;

typedef enum {
    STEP_RUNNING,
    STEP_PAUSED, /* a probe waits for its tests */
    STEP_ENDED,  /* its command has */
    STEP_GONE,   /* and so has all that it started */
} StepState;

/* Neither may free it. */
typedef struct {
    void (*printed)(const char *bytes, gsize length, gpointer data);
    void (*moved)(gpointer data); /* to another state, or a further call has come */
} StepHooks;

/* launch runs the helper's `lead`, and is changed if the step is a wrapper. */
StepProcess *step_process_start(const RunnerSettings *settings, Launch *launch, GError **error);

/* Kills what is left. */
void step_process_free(StepProcess *process);

/* Replaces whoever listened before. */
void step_process_listen(StepProcess *process, const StepHooks *hooks, gpointer data);

StepState step_process_state(const StepProcess *process);

/* Of its command, once that has ended. */
int step_process_code(const StepProcess *process);

/* The Report of each runner that it has called, in their order. */
const GPtrArray *step_process_calls(const StepProcess *process);

/* Has the probe of that call exit with code, if it still waits. */
void step_process_release(StepProcess *process, guint call, int code);

/* Whether a probe has been told that its tests failed. */
gboolean step_process_has_failed_call(const StepProcess *process);

/* Lets a wrapper tear down, as after an interrupted run, and then kills what is left. */
void step_process_dismiss(StepProcess *process);

void step_process_signal(StepProcess *process, int number);
void step_process_flush(StepProcess *process);
