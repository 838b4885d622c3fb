#include "exec/kept_runner.h"

#include <string.h>

#include "exec/link_kept.h"
#include "exec/protocol.h"

enum {
    LIST_PATIENCE_S = 120,
    TEARDOWN_PATIENCE_S = 15
};

struct KeptRunner {
    char *name;
    LogFunc log; /* NULL once freed */
    MessageFunc unasked;
    gpointer data;

    GStrv argv, env;
    char *dir;
    cJSON *start;
    Hash launch; /* of those */

    Worker *worker;     /* may be NULL */
    gboolean finishing; /* it has been told to go, and messages wait for its successor */
    gboolean wants_restart, teardown_failed;
    char *last_log;
    cJSON *unsent;
    guint finish_source;
    KeptLinks *links;

    ListedFunc on_listed; /* while a list is wanted */
    gpointer listed_data;
    guint lists_asked; /* of this process, and not yet answered */
    guint list_source;
    GStrv sources;
    Hash sources_hash;
};

static void send_message(KeptRunner *kept, const cJSON *message);

static void log_line(const KeptRunner *kept, const char *text)
{
    if (kept->log)
        kept->log(text, kept->data);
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

static void take_sources(KeptRunner *kept, const cJSON *listed)
{
    g_autoptr(GStrvBuilder) sources = g_strv_builder_new();
    JSON_EACH (path, json_get(listed, "sources")) {
        if (cJSON_IsString(path))
            g_strv_builder_add(sources, path->valuestring);
    }
    kept->sources = g_strv_builder_end(sources);
    kept->sources_hash = hash_files(kept->sources);
}

static void answer_list(KeptRunner *kept, const cJSON *listed)
{
    g_clear_handle_id(&kept->list_source, g_source_remove);
    ListedFunc done = kept->on_listed;
    kept->on_listed = NULL;
    if (done)
        done(listed, kept->sources_hash, kept->listed_data);
}

static void destroy(KeptRunner *kept)
{
    g_clear_handle_id(&kept->list_source, g_source_remove);
    kept_links_free(kept->links);
    cJSON_Delete(kept->unsent);
    cJSON_Delete(kept->start);
    g_strfreev(kept->sources);
    g_strfreev(kept->argv);
    g_strfreev(kept->env);
    g_free(kept->dir);
    g_free(kept->last_log);
    g_free(kept->name);
    g_free(kept);
}

static void drop_worker(KeptRunner *kept)
{
    g_clear_handle_id(&kept->finish_source, g_source_remove);
    g_clear_pointer(&kept->worker, worker_free);
    g_clear_pointer(&kept->sources, g_strfreev);
    kept->finishing = kept->wants_restart = FALSE;
    kept->lists_asked = 0;
}

static void take_succession(KeptRunner *kept)
{
    drop_worker(kept);
    if (!kept->log) {
        destroy(kept);
        return;
    }
    g_autoptr(cJSON) unsent = kept->unsent;
    kept->unsent = cJSON_CreateArray();
    JSON_EACH (message, unsent)
        send_message(kept, message);
}

/* Kills the process. how follows "The process ". */
static void lose(KeptRunner *kept, const char *how)
{
    if (kept->finishing) {
        take_succession(kept);
        return;
    }
    g_autofree char *output = g_strdup(kept->worker ? worker_last_output(kept->worker) : "");
    g_autofree char *text = g_strdup_printf("The process of %s %s.%s%s", kept->name, how,
                                            *g_strstrip(output) ? "\n" : "", output);
    log_line(kept, text);
    kept_links_end(kept->links, &(LinkEnd){how, .is_failure = TRUE});
    drop_worker(kept);

    g_autoptr(cJSON) listed = protocol_message("listed");
    json_add_string(cJSON_AddObjectToObject(listed, "error"), "message", text);
    answer_list(kept, listed);
}

static gboolean on_teardown_overdue(gpointer data)
{
    KeptRunner *kept = data;
    kept->finish_source = 0;
    kept->teardown_failed = TRUE;
    take_succession(kept);
    return G_SOURCE_REMOVE;
}

static void finish(KeptRunner *kept)
{
    if (!kept->worker || kept->finishing)
        return;
    kept_links_end(kept->links, &(LinkEnd){"was replaced", .is_replaced = TRUE});
    g_autoptr(cJSON) message = protocol_message("finish");
    worker_send(kept->worker, message);
    kept->finishing = TRUE;
    kept->finish_source = g_timeout_add_seconds(TEARDOWN_PATIENCE_S, on_teardown_overdue, kept);
}

static void retire_if_idle(gpointer data)
{
    KeptRunner *kept = data;
    if (kept->wants_restart && kept_links_are_empty(kept->links) && !kept->on_listed)
        finish(kept);
}

static void on_listed(KeptRunner *kept, const cJSON *listed)
{
    if (!kept->sources)
        take_sources(kept, listed);
    if (kept->lists_asked > 0 && --kept->lists_asked > 0)
        return;
    if (json_get(listed, "error"))
        finish(kept); /* the next request gets a fresh try */
    answer_list(kept, listed);
}

static void on_received(const cJSON *message, gpointer data)
{
    KeptRunner *kept = data;
    const char *type = json_string(message, "type");
    if (kept_links_receive(kept->links, message))
        return;
    if (strcmp(type, "log") == 0 && json_string(message, "text")) {
        g_free(kept->last_log);
        kept->last_log = g_strdup(json_string(message, "text"));
        log_line(kept, kept->last_log);
    } else if (strcmp(type, "listed") == 0 && !kept->finishing) {
        on_listed(kept, message);
    } else if (strcmp(type, "retire") == 0) {
        log_line(kept, "A runner has grown too large, and will be replaced");
        kept->wants_restart = TRUE;
        retire_if_idle(kept);
    } else if (kept->log && kept->unasked && !json_get(message, "job")) {
        kept->unasked(message, kept->data);
    }
}

static void on_printed(const char *text, gpointer kept)
{
    log_line(kept, text);
}

static void on_lost(const char *how, int code, gpointer data)
{
    KeptRunner *kept = data;
    kept->teardown_failed |= kept->finishing && code != 0;
    lose(kept, how);
}

static gboolean on_failed_start(gpointer data)
{
    KeptRunner *kept = data;
    kept->finish_source = 0;
    lose(kept, "could not be started");
    return G_SOURCE_REMOVE;
}

static void ask_for_list(KeptRunner *kept)
{
    g_autoptr(cJSON) message = protocol_message("list");
    send_message(kept, message);
}

static void start_worker(KeptRunner *kept, gboolean will_list)
{
    static const WorkerHooks hooks = {on_received, on_printed, on_lost};
    g_autoptr(GError) error = NULL;
    kept->worker = worker_start(&(ChildSpec){kept->argv, kept->dir, kept->env}, &error);
    if (!kept->worker) {
        log_line(kept, error->message);
        kept->finish_source = g_idle_add(on_failed_start, kept);
        return;
    }
    worker_listen(kept->worker, &hooks, kept);
    worker_send(kept->worker, kept->start);
    if (!will_list)
        ask_for_list(kept); /* for its sources */
}

static void send_message(KeptRunner *kept, const cJSON *message)
{
    if (kept->finishing) {
        cJSON_AddItemToArray(kept->unsent, cJSON_Duplicate(message, TRUE));
        return;
    }
    gboolean is_list = strcmp(json_string(message, "type"), "list") == 0;
    if (!kept->worker && !kept->finish_source)
        start_worker(kept, is_list);
    if (!kept->worker)
        return;
    kept->lists_asked += is_list;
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

static void on_link_stuck(gpointer kept)
{
    lose(kept, "stopped answering, and was killed");
}

KeptRunner *kept_runner_new(const char *name, LogFunc log, MessageFunc unasked, gpointer data)
{
    static const KeptLinksHooks hooks = {send_for_link, worker_of, retire_if_idle, on_link_stuck};
    KeptRunner *kept = g_new0(KeptRunner, 1);
    *kept = (KeptRunner){g_strdup(name), log, unasked, data};
    kept->unsent = cJSON_CreateArray();
    kept->links = kept_links_new(&hooks, kept);
    return kept;
}

void kept_runner_free(KeptRunner *kept)
{
    kept->log = NULL;
    kept->on_listed = NULL;
    g_clear_handle_id(&kept->list_source, g_source_remove);
    finish(kept);
    if (!kept->finishing) {
        kept_links_end(kept->links, &(LinkEnd){"was replaced", .is_replaced = TRUE});
        take_succession(kept);
    }
}

const char *kept_runner_name(const KeptRunner *kept)
{
    return kept->name;
}

char *kept_runner_tear_down(KeptRunner *kept)
{
    kept->teardown_failed = FALSE;
    finish(kept);
    g_clear_pointer(&kept->last_log, g_free);
    while (kept->finishing)
        g_main_context_iteration(NULL, TRUE);
    if (!kept->teardown_failed)
        return NULL;
    return g_strdup_printf("The global teardown of %s failed.\n%s", kept->name,
                           kept->last_log ? kept->last_log : "It crashed, or did not end.");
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

static gboolean on_list_overdue(gpointer data)
{
    KeptRunner *kept = data;
    kept->list_source = 0;
    g_autofree char *how = g_strdup_printf("did not list its files in %d s", LIST_PATIENCE_S);
    lose(kept, how);
    return G_SOURCE_REMOVE;
}

void kept_runner_list(KeptRunner *kept, ListedFunc done, gpointer data)
{
    if (kept->sources && !kept->finishing &&
        !hash_equal(kept->sources_hash, hash_files(kept->sources))) {
        g_autofree char *text = g_strdup_printf("Restarting %s: its config changed", kept->name);
        log_line(kept, text);
        finish(kept);
    }
    kept->on_listed = done;
    kept->listed_data = data;
    kept->list_source = g_timeout_add_seconds(LIST_PATIENCE_S, on_list_overdue, kept);
    ask_for_list(kept);
}

void kept_runner_tell(KeptRunner *kept, const cJSON *message)
{
    if (kept->worker && !kept->finishing)
        worker_send(kept->worker, message);
}

void kept_runner_tell_changes(KeptRunner *kept, const GPtrArray *paths)
{
    g_autoptr(cJSON) message = protocol_message("changed");
    cJSON *list = cJSON_AddArrayToObject(message, "paths");
    for (guint i = 0; i < paths->len; i++) {
        if (g_utf8_validate(paths->pdata[i], -1, NULL))
            cJSON_AddItemToArray(list, cJSON_CreateString(paths->pdata[i]));
    }
    kept_runner_tell(kept, message);
}

Link *kept_runner_open_link(KeptRunner *kept)
{
    return kept_links_open(kept->links);
}
