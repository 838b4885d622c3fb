#include "exec/kept_runner.h"

#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/os.h"
#include "base/path.h"
#include "base/wait.h"
#include "config/runners.h"
#include "exec/link_kept.h"
#include "exec/protocol.h"

enum {
    LIST_DEADLINE_S = 120,
    SETUP_DEADLINE_S = 120, /* once its run has been cancelled, and no job's deadline covers it */
    TEARDOWN_DEADLINE_S = 15,
    LAST_TEARDOWN_DEADLINE_S = 600, /* in a single run, since Vitest and Jest have none */
    MOST_FAILED_STARTS = 2,
    MOST_RACED_STARTS = 4,
    NS_PER_US = 1000,
};

typedef enum {
    KEPT_STOPPED,
    KEPT_NOT_SPAWNED, /* the system refused, which its callers have yet to hear */
    KEPT_STARTING,    /* until its first `listed` */
    KEPT_READY,
    KEPT_RETIRING,  /* it serves the jobs that it has, and is then told to go */
    KEPT_FINISHING, /* it has been told to go, and messages wait for its successor */
} KeptState;

/* What the process has been told of the runs. */
typedef enum {
    TOLD_NO_RUN,
    TOLD_PRESENT_RUN,
    TOLD_EARLIER_RUN,
} Told;

struct KeptRunner {
    char *name;
    RunnerHooks hooks;
    gboolean is_orphaned; /* it has been freed, and lasts only until its process has gone */

    GStrv argv, env;
    char *dir;
    cJSON *start;
    Hash launch; /* of those */

    Graph *graph;
    const Tracing *tracing;
    Common *common; /* of the process that serves; may be NULL */
    char *harm;     /* why it is not traced; may be NULL */

    KeptState state;
    Worker *worker; /* NULL when stopped or not spawned */
    guint timer;    /* the deadline of a list or of the teardown, or the news of a failed spawn */
    KeptLinks *links;
    cJSON *unsent;

    ListedFunc on_listed; /* while a list is wanted */
    gpointer listed_data;
    guint lists_asked; /* of this process, and not yet answered */
    GStrv sources;
    Hash sources_hash;
    cJSON *listed;         /* its last list, while that may stand in for a new one; may be NULL */
    GStrv resting_sources; /* set while it rests */
    guint list_source;
    gint64 spawned_us;
    guint raced_starts; /* in a row */

    Told told;
    RunSetupState setup;
    guint setup_timer;
    char *run_teardown_failure; /* of the last run; may be NULL */
    char *fault;                /* why its reporters or its coverage fail the run; may be NULL */

    guint failed_starts;               /* in a row, with no change between */
    char *start_failure;               /* why the last one failed */
    gboolean is_last, teardown_failed; /* of the process that no other will follow */
    char *last_log;                    /* since it was told to go */
};

#define BIT(state) (1U << (state))

static const guint legal_moves[] = {
    [KEPT_STOPPED] = BIT(KEPT_STARTING) | BIT(KEPT_NOT_SPAWNED),
    [KEPT_NOT_SPAWNED] = BIT(KEPT_STOPPED),
    [KEPT_STARTING] =
        BIT(KEPT_READY) | BIT(KEPT_RETIRING) | BIT(KEPT_FINISHING) | BIT(KEPT_STOPPED),
    [KEPT_READY] = BIT(KEPT_RETIRING) | BIT(KEPT_FINISHING) | BIT(KEPT_STOPPED),
    [KEPT_RETIRING] = BIT(KEPT_FINISHING) | BIT(KEPT_STOPPED),
    [KEPT_FINISHING] = BIT(KEPT_STOPPED),
};

static void move(KeptRunner *kept, KeptState state)
{
    g_assert(legal_moves[kept->state] & BIT(state));
    g_assert((kept->worker == NULL) == (state == KEPT_STOPPED || state == KEPT_NOT_SPAWNED));
    kept->state = state;
}

static gboolean is_serving(const KeptRunner *kept)
{
    return kept->worker && kept->state != KEPT_FINISHING;
}

static guint teardown_deadline_s(const KeptRunner *kept)
{
    gboolean is_foreign = (runner_named(kept->name)->traits & RUNNER_IS_FOREIGN) != 0;
    return is_foreign && !json_bool(kept->start, "watching") ? LAST_TEARDOWN_DEADLINE_S
                                                             : TEARDOWN_DEADLINE_S;
}

static void send_message(KeptRunner *kept, const cJSON *message);

static void log_line(const KeptRunner *kept, const char *text)
{
    if (!kept->is_orphaned)
        kept->hooks.log(text, kept->hooks.data);
}

static Hash hash_files(char *const *paths)
{
    Hash hash = {0};
    for (; paths && *paths; paths++) {
        g_autofree char *bytes = NULL;
        gsize length = 0;
        if (g_file_get_contents(*paths, &bytes, &length, NULL))
            hash = hash_join(hash, hash_bytes(bytes, length));
    }
    return hash;
}

static gboolean any_changed_since(char *const *paths, gint64 since_us)
{
    for (struct stat status; *paths; paths++) {
        if (stat(*paths, &status) == 0 && os_changed_ns(&status) / NS_PER_US >= since_us)
            return TRUE;
    }
    return FALSE;
}

/* Tells whether the process may have read them as they were before a save. A config that writes one
 * of them itself is given the benefit of the doubt. */
static gboolean take_sources(KeptRunner *kept, const cJSON *listed)
{
    g_autoptr(GStrvBuilder) sources = g_strv_builder_new();
    JSON_EACH (path, json_get(listed, "sources")) {
        if (cJSON_IsString(path))
            g_strv_builder_add(sources, path->valuestring);
    }
    kept->sources = g_strv_builder_end(sources);
    Hash before = kept->sources_hash;
    kept->sources_hash = hash_files(kept->sources);
    if (!hash_equal(before, kept->sources_hash)) /* that teardown may be gone */
        g_clear_pointer(&kept->run_teardown_failure, g_free);
    gboolean is_doubted = json_bool(kept->start, "watching") &&
                          kept->raced_starts < MOST_RACED_STARTS &&
                          (kept->raced_starts == 0 || !hash_equal(before, kept->sources_hash)) &&
                          any_changed_since(kept->sources, kept->spawned_us);
    kept->raced_starts = is_doubted ? kept->raced_starts + 1 : 0;
    return is_doubted;
}

static void answer_list(KeptRunner *kept, const cJSON *listed)
{
    ListedFunc done = kept->on_listed;
    kept->on_listed = NULL;
    if (done)
        done(listed, kept->sources_hash, kept->listed_data);
}

static void ask_for_list(KeptRunner *kept)
{
    g_autoptr(cJSON) message = protocol_message("list");
    send_message(kept, message);
}

static void destroy(KeptRunner *kept)
{
    g_clear_handle_id(&kept->list_source, g_source_remove);
    kept_links_free(kept->links);
    cJSON_Delete(kept->unsent);
    cJSON_Delete(kept->start);
    kept_runner_forget_list(kept);
    g_strfreev(kept->argv);
    g_strfreev(kept->env);
    g_free(kept->dir);
    g_free(kept->start_failure);
    g_free(kept->last_log);
    g_free(kept->run_teardown_failure);
    g_free(kept->fault);
    g_free(kept->harm);
    g_free(kept->name);
    g_free(kept);
}

static void tell_of_move(const KeptRunner *kept)
{
    if (!kept->is_orphaned && kept->hooks.moved)
        kept->hooks.moved(kept->hooks.data);
}

static void forget_run(KeptRunner *kept)
{
    g_clear_handle_id(&kept->setup_timer, g_source_remove);
    kept->told = TOLD_NO_RUN;
    kept->setup = RUN_SETUP_DOWN;
}

/* Kills the process, if it is still there. */
static void stop(KeptRunner *kept)
{
    g_clear_handle_id(&kept->timer, g_source_remove);
    g_clear_pointer(&kept->worker, worker_free);
    g_clear_pointer(&kept->sources, g_strfreev);
    g_clear_pointer(&kept->common, common_free);
    kept->lists_asked = 0;
    move(kept, KEPT_STOPPED);
}

static void end_teardown(KeptRunner *kept, gboolean failed)
{
    kept->teardown_failed = failed && kept->is_last;
    stop(kept);
    if (kept->is_orphaned) {
        destroy(kept);
        return;
    }
    g_autoptr(cJSON) unsent = kept->unsent;
    kept->unsent = cJSON_CreateArray();
    JSON_EACH (message, unsent)
        send_message(kept, message);
    tell_of_move(kept);
}

static void note_failed_start(KeptRunner *kept, const char *cause)
{
    kept->failed_starts++;
    g_free(kept->start_failure);
    kept->start_failure = g_strdup(cause);
}

/* Fails all that waits for the process. how follows "The process ". */
static void lose(KeptRunner *kept, const char *how)
{
    g_autofree char *output = g_strdup(kept->worker ? worker_last_output(kept->worker) : "");
    g_autofree char *text = g_strdup_printf("The process of %s %s.%s%s", kept->name, how,
                                            *g_strstrip(output) ? "\n" : "", output);
    log_line(kept, text);
    if (kept->state == KEPT_STARTING || kept->state == KEPT_NOT_SPAWNED)
        note_failed_start(kept, text);
    kept_links_end(kept->links, &(LinkEnd){how, .is_failure = TRUE});
    forget_run(kept);
    stop(kept);
    tell_of_move(kept);

    g_autoptr(cJSON) listed = protocol_message("listed");
    json_add_string(cJSON_AddObjectToObject(listed, "error"), "message", text);
    answer_list(kept, listed);
}

static void on_teardown_overdue(gpointer data)
{
    KeptRunner *kept = data;
    kept->timer = 0;
    end_teardown(kept, TRUE);
}

/* A list that is still wanted is left to the successor. */
static void finish(KeptRunner *kept)
{
    if (!is_serving(kept))
        return;
    kept_links_end(kept->links, &(LinkEnd){"was replaced", .is_replaced = TRUE});
    g_autoptr(cJSON) message = protocol_message("finish");
    worker_send(kept->worker, message);
    g_clear_pointer(&kept->last_log, g_free);
    g_clear_pointer(&kept->common, common_free);
    g_clear_handle_id(&kept->timer, g_source_remove);
    kept->timer = deadline_add(teardown_deadline_s(kept), on_teardown_overdue, kept);
    move(kept, KEPT_FINISHING);
    forget_run(kept);
    if (kept->on_listed && kept->lists_asked > 0)
        ask_for_list(kept);
}

static void restart(KeptRunner *kept, const char *why)
{
    g_autofree char *text = g_strdup_printf("Restarting %s: %s", kept->name, why);
    log_line(kept, text);
    finish(kept);
}

static void finish_if_retired(gpointer data)
{
    KeptRunner *kept = data;
    if (kept->state == KEPT_RETIRING && kept_links_are_empty(kept->links) && kept->lists_asked == 0)
        finish(kept);
}

static void retire(KeptRunner *kept)
{
    if (kept->state == KEPT_STARTING || kept->state == KEPT_READY)
        move(kept, KEPT_RETIRING);
    finish_if_retired(kept);
}

static void set_run_teardown_failure(KeptRunner *kept, const char *failure)
{
    g_free(kept->run_teardown_failure);
    kept->run_teardown_failure = failure ? g_utf8_make_valid(failure, -1) : NULL;
}

/* The jobs of the next run are not to blame, so a new process takes them. failure may be NULL. */
static void lose_in_teardown(KeptRunner *kept, const char *failure)
{
    set_run_teardown_failure(kept, failure);
    finish(kept);
    end_teardown(kept, FALSE);
}

static void on_run_teardown_overdue(gpointer data)
{
    KeptRunner *kept = data;
    kept->setup_timer = 0;
    lose_in_teardown(kept, "It did not end in time, and was killed.");
}

static void arm_setup_timer(KeptRunner *kept)
{
    g_clear_handle_id(&kept->setup_timer, g_source_remove);
    if (kept->setup == RUN_SETUP_STOPPING)
        kept->setup_timer = deadline_add(teardown_deadline_s(kept), on_run_teardown_overdue, kept);
    else if (kept->setup != RUN_SETUP_DOWN && kept->told == TOLD_NO_RUN)
        kept->setup_timer = deadline_add(SETUP_DEADLINE_S, on_run_teardown_overdue, kept);
}

static void set_told(KeptRunner *kept, Told told)
{
    kept->told = told;
    if (kept->setup != RUN_SETUP_STOPPING)
        arm_setup_timer(kept);
}

static void on_setup(KeptRunner *kept, const cJSON *message)
{
    static const char *const states[] = {[RUN_SETUP_DOWN] = "down",
                                         [RUN_SETUP_STARTING] = "starting",
                                         [RUN_SETUP_UP] = "up",
                                         [RUN_SETUP_STOPPING] = "stopping"};
    for (gsize i = 0; i < G_N_ELEMENTS(states); i++) {
        if (g_strcmp0(json_string(message, "state"), states[i]) == 0)
            kept->setup = (RunSetupState)i;
    }
    if (kept->setup == RUN_SETUP_DOWN)
        set_run_teardown_failure(kept, json_string(message, "error"));
    arm_setup_timer(kept);
    tell_of_move(kept);
}

/* A runner that cannot start fails each of its jobs with the cause, so they are left to it. */
static void on_listed(KeptRunner *kept, const cJSON *listed)
{
    if (!kept->sources && take_sources(kept, listed)) {
        restart(kept, "its config changed while it started");
        return;
    }
    if (kept->lists_asked > 0 && --kept->lists_asked > 0)
        return;
    g_clear_handle_id(&kept->timer, g_source_remove);
    const cJSON *error = json_get(listed, "error");
    cJSON_Delete(kept->listed);
    kept->listed = error ? NULL : cJSON_Duplicate(listed, TRUE);
    if (error) {
        const char *cause = json_string(error, "message");
        note_failed_start(kept, cause ? cause : "The runner cannot start, and gave no reason.");
        retire(kept);
    } else if (kept->state == KEPT_STARTING) {
        kept->failed_starts = 0;
        move(kept, KEPT_READY);
    }
    finish_if_retired(kept);
    answer_list(kept, listed);
}

static void on_received(const cJSON *message, gpointer data)
{
    KeptRunner *kept = data;
    const char *type = json_string(message, "type");
    if (kept_links_receive(kept->links, message) ||
        (kept->common && !json_get(message, "job") &&
         recording_receive(common_recording(kept->common), message)))
        return;
    if (strcmp(type, "log") == 0 && json_string(message, "text")) {
        g_free(kept->last_log);
        kept->last_log = g_strdup(json_string(message, "text"));
        log_line(kept, kept->last_log);
    } else if (strcmp(type, "listed") == 0 && is_serving(kept)) {
        on_listed(kept, message);
    } else if (strcmp(type, "setup") == 0 && is_serving(kept)) {
        on_setup(kept, message);
    } else if (strcmp(type, "outdated") == 0 && json_string(message, "why")) {
        restart(kept, json_string(message, "why"));
    } else if (strcmp(type, "fault") == 0 && json_string(message, "text")) {
        g_free(kept->fault);
        kept->fault = g_utf8_make_valid(json_string(message, "text"), -1);
    } else if (strcmp(type, "retire") == 0) {
        log_line(kept, "A runner has grown too large, and will be replaced");
        retire(kept);
    } else if (!kept->is_orphaned && kept->hooks.unasked && !json_get(message, "job")) {
        kept->hooks.unasked(message, kept->hooks.data);
    }
}

static void on_printed(const char *text, gpointer kept)
{
    log_line(kept, text);
}

static void on_lost(const char *how, int code, gpointer data)
{
    KeptRunner *kept = data;
    if (kept->state == KEPT_FINISHING) {
        end_teardown(kept, code != 0);
    } else if (kept->setup == RUN_SETUP_STOPPING) {
        g_autofree char *failure =
            g_strdup_printf("The process %s.\n%s", how, worker_last_output(kept->worker));
        lose_in_teardown(kept, code != 0 ? g_strchomp(failure) : NULL);
    } else {
        lose(kept, how);
    }
}

static void on_not_spawned(gpointer data)
{
    KeptRunner *kept = data;
    kept->timer = 0;
    g_autofree char *how = g_strdup_printf("could not be started (%s)", kept->start_failure);
    lose(kept, how);
}

static void on_harmed(gpointer data)
{
    KeptRunner *kept = data;
    kept->harm = g_strdup(recording_harm(common_recording(kept->common)));
    finish(kept);
}

static void spawn(KeptRunner *kept)
{
    static const WorkerHooks hooks = {on_received, on_printed, on_lost};
    g_autoptr(GError) error = NULL;
    kept_runner_forget_list(kept);
    kept->spawned_us = g_get_real_time();
    kept->worker = worker_start(&(ChildSpec){kept->argv, kept->dir, kept->env}, &error);
    move(kept, kept->worker ? KEPT_STARTING : KEPT_NOT_SPAWNED);
    if (!kept->worker) {
        g_free(kept->start_failure);
        kept->start_failure = g_strdup(error->message);
        kept->timer = g_idle_add_once(on_not_spawned, kept);
        return;
    }
    worker_listen(kept->worker, &hooks, kept);
    g_autoptr(cJSON) start = cJSON_Duplicate(kept->start, TRUE);
    if (kept->graph) {
        kept->common = common_new(
            kept->graph, &(RecordingSpec){NULL, kept->tracing, kept->harm, on_harmed, kept});
        recording_describe(common_recording(kept->common), start);
    }
    worker_send(kept->worker, start);
}

static void on_list_overdue(gpointer data)
{
    KeptRunner *kept = data;
    kept->timer = 0;
    g_autofree char *how = g_strdup_printf("did not list its files in %d s", LIST_DEADLINE_S);
    lose(kept, how);
}

static void send_message(KeptRunner *kept, const cJSON *message)
{
    if (kept->state == KEPT_FINISHING) {
        cJSON_AddItemToArray(kept->unsent, cJSON_Duplicate(message, TRUE));
        return;
    }
    gboolean is_list = strcmp(json_string(message, "type"), "list") == 0;
    if (kept->state == KEPT_STOPPED) {
        spawn(kept);
        if (!is_list)
            ask_for_list(kept); /* for its sources, and to learn that it has started */
    }
    if (!kept->worker)
        return;
    if (is_list && kept->lists_asked++ == 0)
        kept->timer = deadline_add(LIST_DEADLINE_S, on_list_overdue, kept);
    worker_send(kept->worker, message);
}

static void send_for_link(const cJSON *message, gpointer kept)
{
    send_message(kept, message);
}

static Worker *worker_of(gpointer kept)
{
    return ((KeptRunner *)kept)->worker;
}

/* Starting and tearing down have deadlines of their own. */
static gboolean on_link_stuck(gpointer data)
{
    KeptRunner *kept = data;
    if (kept->state == KEPT_STARTING || kept->state == KEPT_FINISHING)
        return FALSE;
    lose(kept, "stopped answering, and was killed");
    return TRUE;
}

KeptRunner *kept_runner_new(const char *name, const RunnerHooks *hooks, Graph *graph,
                            const Tracing *tracing)
{
    static const KeptLinksHooks link_hooks = {send_for_link, worker_of, finish_if_retired,
                                              on_link_stuck};
    KeptRunner *kept = g_new0(KeptRunner, 1);
    *kept = (KeptRunner){g_strdup(name), *hooks, .graph = graph, tracing};
    kept->unsent = cJSON_CreateArray();
    kept->links = kept_links_new(&link_hooks, kept);
    return kept;
}

void kept_runner_free(KeptRunner *kept)
{
    kept->is_orphaned = TRUE;
    kept->on_listed = NULL;
    finish(kept);
    kept_links_end(kept->links, &(LinkEnd){"was replaced", .is_replaced = TRUE});
    if (kept->state == KEPT_FINISHING)
        return;
    g_clear_handle_id(&kept->timer, g_source_remove);
    destroy(kept);
}

const char *kept_runner_name(const KeptRunner *kept)
{
    return kept->name;
}

const char *kept_runner_dir(const KeptRunner *kept)
{
    return kept->dir;
}

void kept_runner_configure(KeptRunner *kept, const ChildSpec *spec, const cJSON *start,
                           Hash version)
{
    g_autofree char *text = json_print(start);
    Hash launch =
        hash_join_strv(hash_join_strv(hash_join_text(version, text), spec->argv), spec->env);
    if (hash_equal(launch, kept->launch))
        return;
    finish(kept);
    kept_runner_forget_list(kept);
    kept->failed_starts = 0;
    kept->launch = launch;
    g_strfreev(kept->argv);
    g_strfreev(kept->env);
    g_free(kept->dir);
    cJSON_Delete(kept->start);
    kept->argv = g_strdupv((char **)spec->argv);
    kept->env = g_strdupv((char **)spec->env);
    kept->dir = g_strdup(spec->dir);
    kept->start = cJSON_Duplicate(start, TRUE);
}

void kept_runner_forget_list(KeptRunner *kept)
{
    g_clear_pointer(&kept->listed, cJSON_Delete);
    g_clear_pointer(&kept->resting_sources, g_strfreev);
}

void kept_runner_rest(KeptRunner *kept)
{
    if (kept->state != KEPT_READY || kept->lists_asked > 0 || !kept_links_are_empty(kept->links))
        return;
    JSON_EACH (file, json_get(kept->listed, "files")) {
        const char *path = json_string(file, "path");
        if (!path || !path_is_within(path, kept->dir))
            return;
    }
    kept->resting_sources = g_strdupv(kept->sources);
    finish(kept);
}

gboolean kept_runner_is_resting(const KeptRunner *kept)
{
    return kept->resting_sources != NULL;
}

static gboolean rests_on_list(const KeptRunner *kept)
{
    return kept->listed && kept->resting_sources &&
           hash_equal(kept->sources_hash, hash_files(kept->resting_sources));
}

static void on_resting_list_due(gpointer data)
{
    KeptRunner *kept = data;
    kept->list_source = 0;
    if (rests_on_list(kept))
        answer_list(kept, kept->listed);
    else if (kept->on_listed)
        ask_for_list(kept);
}

void kept_runner_list(KeptRunner *kept, ListedFunc done, gpointer data)
{
    g_assert(!kept->on_listed);
    if (kept->sources && is_serving(kept) &&
        !hash_equal(kept->sources_hash, hash_files(kept->sources)))
        restart(kept, "its config changed");
    kept->on_listed = done;
    kept->listed_data = data;
    if (!kept->resting_sources)
        ask_for_list(kept);
    else if (!kept->list_source)
        kept->list_source = g_idle_add_once(on_resting_list_due, kept);
}

Program *kept_runner_common(KeptRunner *kept)
{
    return kept->common ? common_program(kept->common) : NULL;
}

void kept_runner_verify(KeptRunner *kept)
{
    if (kept->common && common_is_outdated(kept->common))
        restart(kept, "something that it has read may have changed");
}

void kept_runner_tell(KeptRunner *kept, const cJSON *message)
{
    if (!is_serving(kept))
        return;
    /* In catching up with its folder's removal, it would make the folder again for its cache. */
    if (g_file_test(kept->dir, G_FILE_TEST_IS_DIR))
        worker_send(kept->worker, message);
    else
        finish(kept);
}

Link *kept_runner_open_link(KeptRunner *kept, const cJSON *open, GError **error)
{
    if (kept->failed_starts >= MOST_FAILED_STARTS) {
        perch_fail(error, PERCH_ERROR_TOOL, "%s", kept->start_failure);
        return NULL;
    }
    if (open && kept->told != TOLD_PRESENT_RUN) {
        send_message(kept, open);
        set_told(kept, TOLD_PRESENT_RUN);
    }
    return kept_links_open(kept->links);
}

void kept_runner_end_run(KeptRunner *kept, gboolean is_followed)
{
    if (kept->told == TOLD_NO_RUN)
        return;
    set_told(kept, is_followed ? TOLD_EARLIER_RUN : TOLD_NO_RUN);
    if (!is_followed) {
        g_autoptr(cJSON) message = protocol_message("close");
        send_message(kept, message);
    }
}

RunSetupState kept_runner_setup_state(const KeptRunner *kept)
{
    return kept->setup;
}

void kept_runner_forget_failures(KeptRunner *kept)
{
    kept->failed_starts = 0;
}

void kept_runner_tear_down(KeptRunner *kept)
{
    /* Nothing that waited for a successor is wanted now. */
    kept->on_listed = NULL;
    kept->is_last = TRUE;
    finish(kept);
    kept_links_end(kept->links, &(LinkEnd){"was replaced", .is_replaced = TRUE});
    cJSON_Delete(kept->unsent);
    kept->unsent = cJSON_CreateArray();
}

gboolean kept_runner_is_tearing_down(const KeptRunner *kept)
{
    return kept->state == KEPT_FINISHING;
}

char *kept_runner_teardown_failure(const KeptRunner *kept)
{
    if (kept->fault)
        return g_strdup_printf("%s fails the run.\n%s", runner_named(kept->name)->title,
                               kept->fault);
    const char *why = kept->run_teardown_failure;
    if (!why && kept->teardown_failed)
        why = kept->last_log ? kept->last_log : "It crashed, or did not end.";
    return why ? g_strdup_printf("The global teardown of %s failed.\n%s", kept->name, why) : NULL;
}

const char *kept_runner_awaited(const KeptRunner *kept)
{
    if (!kept->on_listed && kept_links_are_empty(kept->links))
        return NULL;
    if (kept->state == KEPT_FINISHING)
        return "end, so that it can be started again";
    if (kept->state == KEPT_STARTING)
        return "start";
    return kept->on_listed ? "list its test files" : NULL;
}
