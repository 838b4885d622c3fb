/* The engine. It joins the watcher, the graph, the scheduler and the runners, keeps the tree up to
 * date, and tells of it in events. It lives on the default main context, and never turns that
 * itself but in loop_free. */
#pragma once

#include "config/config.h"
#include "event/command.h"
#include "event/inquiry.h"
#include "select/selection.h"

typedef struct Loop Loop;

typedef struct {
    char *const *argv;    /* to load the config again; must outlive the loop */
    gboolean watching;    /* if not, it runs once and finishes */
    gboolean interactive; /* a screen is looking, which wants the repository's state */
    gboolean only_lists;  /* it loads each file once, and runs no test */
    gint64 started_us;    /* perch's own start, on the monotonic clock */
    CaseSource cases;

    EventFunc on_event;

    /* The config has been loaded again. It is borrowed for the call. May be NULL. */
    void (*on_config)(const Config *config, gpointer data);

    /* What the test server says of its own accord, such as its page's commands. May be NULL. */
    void (*on_server_message)(const cJSON *message, gpointer data);

    /* Called once, last. With EXIT_USAGE the verdict's note is an error to print. */
    void (*on_finished)(const Verdict *verdict, gpointer data);
    gpointer data;
} LoopOptions;

/* Takes config. The remembered tree is there at once, and nothing is called until the main loop
 * turns. */
Loop *loop_new(Config *config, const LoopOptions *options);

/* Waits until the tests and the global setups have torn down, then saves what is remembered. Not to
 * be called from the main loop. */
void loop_free(Loop *loop);

const Tree *loop_tree(const Loop *loop);

/* As a JudgeFunc. */
Verdict loop_judge(const Loop *loop, char **note);

/* Borrowed until the main loop turns. */
const Config *loop_config(const Loop *loop);

/* The paths that the tests read without importing them, sorted, each once. The caller frees the
 * array, which borrows them. */
GPtrArray *loop_reads(const Loop *loop);

/* Answers CaseSource.ask with a plan in JSON, or with NULL to run everything. */
void loop_take_cases(Loop *loop, const cJSON *cases);

/* How the keys of a file's tests are made. It is borrowed until the main loop turns. */
CaseStyle loop_case_style(const Loop *loop, const Node *file);

/* Sends a message to the test server, if there is one. */
void loop_tell_server(const Loop *loop, const cJSON *message);

/* Fails, and does nothing, if the command names what does not exist or perch is finishing. */
gboolean loop_command(Loop *loop, const Command *command, GError **error);

/* Only for a watch. The answer may come before it returns, and is never older than a save that was
 * made before this call. There is none if perch finishes first. inquiry is borrowed until then, or
 * until it is withdrawn. */
void loop_ask(Loop *loop, const Inquiry *inquiry);
void loop_withdraw(Loop *loop, const Inquiry *inquiry);

/* The TestId of each file that runs the function at FILE:LINE. Fails if there is none. */
GArray *loop_list_callers(Loop *loop, const char *place, GError **error);

/* Cancels everything and finishes at once with code. */
void loop_abort(Loop *loop, ExitCode code);

/* Only for a watch: the test's explanation or, for a failure without one, the edits since it
 * passed. May be NULL. Borrowed until the next call, or until the main loop turns. */
const cJSON *loop_describe(Loop *loop, const Node *test);

/* Only for a watch: the lines, from 1, in which a file differs from HEAD. The caller frees them. */
GArray *loop_list_changed_lines(Loop *loop, const char *path);
