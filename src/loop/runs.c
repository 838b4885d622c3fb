#include "loop/runs.h"

#include "loop/files.h"

typedef struct {
    guint number;
    gboolean is_open, is_cancelled;
    gint64 since_us, opened_us;
    Tally tally;
    Turns turns;
} Run;

struct Runs {
    const Tree *tree;
    Graph *graph;
    Scheduler *scheduler;
    Publisher *publisher;
    Run last;
    GHashTable *members; /* the set of the TestId of its files */

    /* Of the next. */
    char *cause;     /* may be NULL */
    gint64 since_us; /* may be 0 */
};

Runs *runs_new(const Tree *tree, Graph *graph, Scheduler *scheduler, Publisher *publisher,
               gint64 started_us)
{
    const Runs runs = {tree,
                       graph,
                       scheduler,
                       publisher,
                       .members = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                       .since_us = started_us};
    return g_memdup2(&runs, sizeof runs);
}

void runs_free(Runs *runs)
{
    g_hash_table_unref(runs->members);
    g_free(runs->cause);
    g_free(runs);
}

void runs_note_save_time(Runs *runs, gint64 since_us)
{
    if (!runs->since_us)
        runs->since_us = since_us;
}

void runs_begin_batch(Runs *runs, const char *cause)
{
    scheduler_begin_batch(runs->scheduler);
    runs_note_save_time(runs, g_get_monotonic_time());
    if (!runs->cause)
        runs->cause = g_strdup(cause);
}

void runs_forget_cause(Runs *runs)
{
    g_clear_pointer(&runs->cause, g_free);
}

void runs_pass_over(Runs *runs)
{
    runs_forget_cause(runs);
    runs->since_us = 0;
}

static double ms_between(gint64 from_us, gint64 to_us)
{
    return (double)(to_us - from_us) / 1e3;
}

static char *describe_cache_use(const Runs *runs, const CacheUse *use)
{
    if (use->compiled + use->reused == 0)
        return NULL;
    GString *line = g_string_new(NULL);
    g_string_printf(line, "%u compiled, %u reused", use->compiled, use->reused);
    if (use->first_compiled) {
        g_autofree char *name = tree_path_text(runs->tree, use->first_compiled->entry->path);
        g_autofree char *why = emit_miss_describe(use->first_compiled->miss, name);
        g_string_append_printf(line, " (%s)", why);
    }
    if (use->mode)
        g_string_append_printf(line, "; %s", use->mode);
    return g_string_free(line, FALSE);
}

void runs_close(Runs *runs)
{
    Run *run = &runs->last;
    if (!run->is_open)
        return;
    run->is_open = FALSE;
    gint64 now_us = g_get_monotonic_time();
    CacheUse use = graph_take_cache_use(runs->graph);
    g_autofree char *cache = describe_cache_use(runs, &use);
    const RunEnd end = {
        .tally = run->tally,
        .cancelled = run->is_cancelled,
        .fixed = run->turns.fixed,
        .broke = run->turns.broke,
        .flipped = run->turns.flipped,
        .unloaded = run->turns.unloaded,
        .compiled = use.compiled,
        .reused = use.reused,
        .cache = cache,
        .find_ms = ms_between(run->since_us, run->opened_us),
        .compile_ms = use.compile_ms,
        .test_ms = ms_between(run->opened_us, now_us),
        .total_ms = ms_between(run->since_us, now_us),
    };
    publish(runs->publisher, (Event){EVENT_RUN_END, .run_end = end});
}

static int compare_paths(gconstpointer a, gconstpointer b)
{
    const TrackedFile *first = *(TrackedFile *const *)a, *second = *(TrackedFile *const *)b;
    if (first->settings->rank != second->settings->rank)
        return first->settings->rank < second->settings->rank ? -1 : 1;
    return g_strcmp0(first->node->file->path, second->node->file->path);
}

/* Returns the TestId of those that the run did not have. */
static GArray *take_unfinished(Runs *runs)
{
    scheduler_begin_run(runs->scheduler);
    g_autoptr(GPtrArray) files = scheduler_list_unfinished(runs->scheduler);
    g_ptr_array_sort(files, compare_paths);
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(TestId));
    for (guint i = 0; i < files->len; i++) {
        const Node *file = ((const TrackedFile *)files->pdata[i])->node;
        if (!node_is_step(file) &&
            g_hash_table_add(runs->members, g_memdup2(&file->id, sizeof file->id)))
            g_array_append_val(ids, file->id);
    }
    return ids;
}

void runs_grow(Runs *runs)
{
    g_autoptr(GArray) ids = take_unfinished(runs);
    const RunStart more = {(const TestId *)(void *)ids->data, ids->len};
    if (ids->len > 0)
        publish(runs->publisher, (Event){EVENT_RUN_GROWS, .run_start = more});
    runs_pass_over(runs);
}

void runs_open(Runs *runs, const Scan *scan, const char *target)
{
    runs_note_cancel(runs);
    runs_close(runs);
    gint64 now_us = g_get_monotonic_time();
    runs_note_save_time(runs, now_us);
    runs->last = (Run){runs->last.number + 1, .is_open = TRUE, .since_us = runs->since_us,
                       .opened_us = now_us};
    g_hash_table_remove_all(runs->members);
    g_autoptr(GArray) ids = take_unfinished(runs);
    const Shard shard = scan->state->config->shard;
    const HashHex all_shards = hash_hex(scan->all_shards);
    const RunStart start = {
        .files = (const TestId *)(void *)ids->data,
        .file_count = ids->len,
        .reason = runs->cause ? runs->cause : "unfinished",
        .target = target,
        .shard_index = (guint)shard.index,
        .shard_total = (guint)shard.total,
        .shard_hash = all_shards.text,
    };
    publish(runs->publisher, (Event){EVENT_RUN_START, runs->last.number, .run_start = start});
    runs_pass_over(runs);
}

guint runs_number(const Runs *runs)
{
    return runs->last.number;
}

gboolean runs_is_open(const Runs *runs)
{
    return runs->last.is_open;
}

void runs_note_cancel(Runs *runs)
{
    runs->last.is_cancelled = TRUE;
}

gboolean runs_is_cancelled(const Runs *runs)
{
    return runs->last.is_cancelled;
}

void runs_count(Runs *runs, const Tally *tally, Turns turns)
{
    tally_add(&runs->last.tally, tally, 1);
    runs->last.turns.fixed += turns.fixed;
    runs->last.turns.broke += turns.broke;
    runs->last.turns.unloaded += turns.unloaded;
    runs->last.turns.flipped += turns.flipped;
}
