#include "loop/runs.h"

#include "loop/files.h"

typedef struct {
    guint number;
    gboolean is_open, is_cancelled;
    gint64 since_us, opened_us;
    Tally tally;
    guint fixed, broke;
} Run;

struct Runs {
    const Tree *tree;
    Graph *graph;
    Scheduler *scheduler;
    Publisher *publisher;
    Run last;

    /* Of the next. */
    char *cause;     /* may be NULL */
    gint64 since_us; /* may be 0 */
};

Runs *runs_new(const Tree *tree, Graph *graph, Scheduler *scheduler, Publisher *publisher,
               gint64 started_us)
{
    const Runs runs = {tree, graph, scheduler, publisher, .since_us = started_us};
    return g_memdup2(&runs, sizeof runs);
}

void runs_free(Runs *runs)
{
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
        .fixed = run->fixed,
        .broke = run->broke,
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
    return g_strcmp0((*(TrackedFile *const *)a)->node->file->path,
                     (*(TrackedFile *const *)b)->node->file->path);
}

void runs_open(Runs *runs, const Scan *scan, const char *target)
{
    runs_note_cancel(runs);
    runs_close(runs);
    gint64 now_us = g_get_monotonic_time();
    runs_note_save_time(runs, now_us);
    runs->last = (Run){runs->last.number + 1, .is_open = TRUE, .since_us = runs->since_us,
                       .opened_us = now_us};
    scheduler_begin_run(runs->scheduler);

    g_autoptr(GPtrArray) files = scheduler_list_unfinished(runs->scheduler);
    g_ptr_array_sort(files, compare_paths);
    g_autofree TestId *ids = g_new(TestId, files->len + 1);
    for (guint i = 0; i < files->len; i++)
        ids[i] = ((const TrackedFile *)files->pdata[i])->node->id;
    const Shard shard = scan->state->config->shard;
    const HashHex all_shards = hash_hex(scan->all_shards);
    const RunStart start = {
        .files = ids,
        .file_count = files->len,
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

void runs_count(Runs *runs, const Tally *tally, guint fixed, guint broke)
{
    tally_add(&runs->last.tally, tally, 1);
    runs->last.fixed += fixed;
    runs->last.broke += broke;
}
