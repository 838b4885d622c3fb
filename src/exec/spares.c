#include "exec/spares.h"

#include <string.h>

#include "base/path.h"
#include "exec/link_process.h"
#include <signal.h>

enum {
    MOST_WAITING = 8, /* across packages; each holds tens of megabytes */
    MOST_LOSSES = 2,  /* in a row, after which they are not replaced until one is needed */
};

typedef struct {
    Spares *spares;
    Worker *worker;
    RunnerSettings *settings;
    Hash kind; /* of all that its start depended on */
} Waiting;

/* Counted, since a process that is lent to a job may come back after it has been freed. */
struct Spares {
    const NodeJs *node;
    char *bytecode_dir;
    char *packages_dir; /* NULL to prepare none */
    gboolean watching, forks, is_freed;
    GHashTable *unforkable; /* the set of the low halves of such kinds */
    RunnerHooks hooks;
    GQueue waiting; /* Waiting, oldest first */
    guint losses;
};

static void waiting_free(gpointer data)
{
    Waiting *waiting = data;
    g_clear_pointer(&waiting->worker, worker_free);
    runner_settings_unref(waiting->settings);
    g_free(waiting);
}

Spares *spares_new(const SparesOptions *options, const RunnerHooks *hooks)
{
    Spares spares = {
        options->node,
        g_build_filename(options->cache_dir, "bytecode", NULL),
        options->prepares ? g_build_filename(options->cache_dir, "packages", NULL) : NULL,
        options->watching,
        .unforkable = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
        .hooks = *hooks,
    };
    return g_rc_box_dup(sizeof spares, &spares);
}

void spares_free(Spares *spares)
{
    g_queue_clear_full(&spares->waiting, waiting_free);
    g_hash_table_unref(spares->unforkable);
    g_free(spares->bytecode_dir);
    g_free(spares->packages_dir);
    spares->is_freed = TRUE;
    g_rc_box_release(spares);
}

static Hash kind_of(const RunnerSettings *settings)
{
    Hash place = hash_join_text(hash_text(settings->runner), settings->dir);
    place = hash_join_strv(hash_join_int(place, settings->loading), settings->inherited);
    place = hash_join(place, runner_settings_startup_stamp(settings));
    return hash_join_strv(hash_join_strv(place, settings->node_args), settings->env);
}

void spares_set_forking(Spares *spares, gboolean forks)
{
    spares->forks = forks;
}

/* What Node or a loader has run in the parent would have run once for all files. */
gboolean spares_fork(const Spares *spares, const RunnerSettings *settings)
{
    if (!spares->forks || settings->shared || settings->preloads)
        return FALSE;
    guint64 kind = kind_of(settings).low;
    return !g_hash_table_contains(spares->unforkable, &kind);
}

/* Where the process keeps V8's bytecode for its bundle. V8 would take that of any text of the same
 * length, and refuses that of another version or of other flags. */
static char *bytecode_path(const Spares *spares, const RunnerSettings *settings,
                           const Launch *launch)
{
    g_autofree char *path = path_of_libexec(runner_of(settings)->bundle);
    g_autofree char *bundle = NULL;
    const char *options = g_environ_getenv((char **)launch->env, "NODE_OPTIONS");
    Hash key = hash_text(g_file_get_contents(path, &bundle, NULL, NULL) ? bundle : "");
    key = hash_join_text(hash_join_text(key, spares->node->version), options ? options : "");
    key = hash_join_strv(hash_join_text(key, PERCH_VERSION), (char *const *)launch->argv);
    return g_build_filename(spares->bytecode_dir, hash_hex(key).text, NULL);
}

static Worker *start(const Spares *spares, const RunnerSettings *settings, gboolean warm,
                     GError **error)
{
    gboolean forks = spares_fork(spares, settings);
    g_auto(Launch) launch = runner_launch(settings, spares->node, NULL);
    g_autofree char *bytecode = bytecode_path(spares, settings, &launch);
    launch_set_variable(&launch, "PERCH_BYTECODE", bytecode);
    static const char *const loadings[] = {
        [LOADING_BY_NODE] = "node", [LOADING_BY_LOADER] = "loader"};
    g_autofree char *inherited = g_strjoinv("\n", settings->inherited);
    launch_set_variable(&launch, "PERCH_LOADING", loadings[settings->loading]);
    launch_set_variable(&launch, "PERCH_EXEC_ARGV", *inherited ? inherited : NULL);
    launch_set_variable(&launch, "PERCH_PACKAGES", spares->packages_dir);
    launch_set_variable(&launch, "PERCH_FORK", forks ? "1" : NULL);
    if (warm || (forks && spares->watching))
        launch_set_variable(&launch, "PERCH_WARM", "1");
    return worker_start(&launch, error);
}

static void on_received(const cJSON *message, gpointer data)
{
    const Waiting *waiting = data;
    if (json_string(message, "text"))
        waiting->spares->hooks.log(json_string(message, "text"), waiting->spares->hooks.data);
}

static void on_printed(const char *text, gpointer data)
{
    const Waiting *waiting = data;
    waiting->spares->hooks.log(text, waiting->spares->hooks.data);
}

static void add_waiting(Spares *spares, const RunnerSettings *settings, gboolean warm);

static void on_lost(const char *how, int code, gpointer data)
{
    Waiting *waiting = data;
    Spares *spares = waiting->spares;
    g_autofree char *text = g_strdup_printf("A waiting process %s", how);
    spares->hooks.log(text, spares->hooks.data);
    g_queue_remove(&spares->waiting, waiting);
    if (++spares->losses < MOST_LOSSES)
        add_waiting(spares, waiting->settings, TRUE);
    waiting_free(waiting);
}

static Waiting *waiting_new(Spares *spares, const RunnerSettings *settings)
{
    const Waiting waiting = {spares, NULL, runner_settings_ref(settings), kind_of(settings)};
    return g_memdup2(&waiting, sizeof waiting);
}

static void enqueue(Waiting *waiting, Worker *worker)
{
    static const WorkerHooks hooks = {on_received, on_printed, on_lost};
    GQueue *queue = &waiting->spares->waiting;
    waiting->worker = worker;
    worker_listen(worker, &hooks, waiting);
    g_queue_push_tail(queue, waiting);
    if (queue->length > MOST_WAITING)
        waiting_free(g_queue_pop_head(queue));
}

/* A failure to start is left for spares_take to meet, where it has a test file to fail. */
static void add_waiting(Spares *spares, const RunnerSettings *settings, gboolean warm)
{
    Waiting *waiting = waiting_new(spares, settings);
    Worker *worker = start(spares, settings, warm, NULL);
    if (worker)
        enqueue(waiting, worker);
    else
        waiting_free(waiting);
}

/* Returns how many wait for these settings, and sets *oldest. */
static guint count_waiting(const Spares *spares, const RunnerSettings *settings, Waiting **oldest)
{
    Hash kind = kind_of(settings);
    guint count = 0;
    for (const GList *link = spares->waiting.tail; link; link = link->prev) {
        if (hash_equal(((Waiting *)link->data)->kind, kind)) {
            *oldest = link->data;
            count++;
        }
    }
    return count;
}

void spares_fill(Spares *spares, const RunnerSettings *settings, guint count, gboolean warm)
{
    Waiting *oldest = NULL;
    for (guint n = count_waiting(spares, settings, &oldest); n < MIN(count, MOST_WAITING); n++)
        add_waiting(spares, settings, warm);
    while (warm && spares_fork(spares, settings) &&
           count_waiting(spares, settings, &oldest) > count) {
        g_queue_remove(&spares->waiting, oldest);
        waiting_free(oldest);
    }
}

Worker *spares_take(Spares *spares, const RunnerSettings *settings, guint reserve, GError **error)
{
    spares->losses = 0;
    Waiting *oldest = NULL;
    if (count_waiting(spares, settings, &oldest) <= reserve || !oldest)
        return start(spares, settings, FALSE, error);
    Worker *worker = g_steal_pointer(&oldest->worker);
    g_queue_remove(&spares->waiting, oldest);
    waiting_free(oldest);
    return worker;
}

static void take_back(Worker *worker, gpointer data)
{
    Waiting *loan = data;
    Spares *spares = loan->spares;
    if (!spares->is_freed && worker_has_refused_fork(worker))
        g_hash_table_add(spares->unforkable, g_memdup2(&loan->kind.low, sizeof loan->kind.low));
    if (!spares->is_freed && worker_renew(worker)) {
        enqueue(loan, worker);
    } else {
        worker_free(worker);
        waiting_free(loan);
    }
    g_rc_box_release(spares);
}

Link *spares_open_link(Spares *spares, const RunnerSettings *settings, guint reserve,
                       GError **error)
{
    Waiting *loan = waiting_new(spares, settings);
    Worker *worker = spares_take(spares, settings, reserve, error);
    if (!worker) {
        waiting_free(loan);
        return NULL;
    }
    g_rc_box_acquire(spares);
    Link *link = process_link_new(worker, SIGUSR2, FALSE);
    process_link_lend(link, take_back, loan);
    return link;
}
