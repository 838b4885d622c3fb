#include "coverage/collector.h"

#include "config/runners.h"
#include "coverage/ledger.h"
#include "coverage/store.h"
#include "coverage/unloaded.h"

struct Collector {
    Disk *disk;
    const Tree *tree;
    Publisher *publisher;
    Wakeup *wakeup;

    const Config *config;
    const CoverageSources *sources; /* NULL while it is off */
    const char *node;

    Ledger *ledger;
    Unloaded *unloaded;
    GHashTable *outdated; /* the set of TestId of files whose counts are from before a change */
    GHashTable *warned;   /* the set of texts */
    GPtrArray *published; /* may be NULL */
    gboolean watching, is_unsaved;
};

static void warn_once(Collector *collector, const char *text)
{
    if (g_hash_table_add(collector->warned, g_strdup(text)))
        publish_log(collector->publisher, LOG_WARNING, "%s", text);
}

static void on_unmeasurable(const char *path, const char *problem, gpointer data)
{
    Collector *collector = data;
    g_autofree char *name = tree_path_text(collector->tree, path);
    g_autofree char *text = g_strdup_printf("%s cannot be measured, so it counts as uncovered: %s\n"
                                            "Mend it, or leave it out with --coverage-src '!%s'.",
                                            name, problem, name);
    warn_once(collector, text);
}

static void on_answered(gpointer collector)
{
    wakeup_now(((Collector *)collector)->wakeup);
}

Collector *collector_new(Disk *disk, const Tree *tree, gboolean watching, Publisher *publisher,
                         Wakeup *wakeup)
{
    Collector *collector = g_new(Collector, 1);
    *collector =
        (Collector){disk, tree, publisher, wakeup, .ledger = ledger_new(), .watching = watching};
    collector->unloaded = unloaded_new(&(UnloadedHooks){on_unmeasurable, on_answered, collector});
    collector->outdated = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    collector->warned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return collector;
}

void collector_free(Collector *collector)
{
    unloaded_free(collector->unloaded);
    ledger_free(collector->ledger);
    g_hash_table_unref(collector->outdated);
    g_hash_table_unref(collector->warned);
    g_clear_pointer(&collector->published, g_ptr_array_unref);
    g_free(collector);
}

static void turn_off(Collector *collector)
{
    collector_save(collector);
    ledger_free(collector->ledger);
    collector->ledger = ledger_new();
    g_hash_table_remove_all(collector->outdated);
    g_hash_table_remove_all(collector->warned);
    g_clear_pointer(&collector->published, g_ptr_array_unref);
    publish(collector->publisher, (Event){EVENT_COVERAGE});
}

void collector_configure(Collector *collector, const Config *config, const CoverageSources *sources,
                         const char *node)
{
    gboolean was_on = collector->sources != NULL;
    collector->config = config;
    collector->sources = sources;
    collector->node = node;
    if (was_on && !sources)
        turn_off(collector);
}

/* Zero for a file that is gone. Looking a path up has it watched. */
static Hash version_of(const Collector *collector, const char *path)
{
    Entry *entry = disk_lookup(collector->disk, path);
    return entry->kind == ENTRY_FILE ? entry_fingerprint(entry, ASPECT_CONTENT) : (Hash){0};
}

/* Where the instrumenter may keep its work, or NULL. */
static char *instrumenter_cache(const Config *config)
{
    return config->emit_cache ? g_build_filename(config->cache_dir, "coverage", NULL) : NULL;
}

void collector_begin_run(Collector *collector, const Node *file)
{
    if (collector->sources && file->file->is_outdated)
        g_hash_table_add(collector->outdated, g_memdup2(&file->id, sizeof file->id));
}

cJSON *collector_request(Collector *collector, const RunnerSettings *settings)
{
    if (!collector->sources || runner_has(settings, RUNNER_CHECKS_TYPES) ||
        collector->config->inspect_brk)
        return NULL;
    if (runner_of(settings)->process == PROCESS_PER_FILE)
        warn_once(collector, "perch does not instrument what a command runs, so those tests add to "
                             "coverage only if they send it.");
    cJSON *request = cJSON_CreateObject();
    json_add_strv(request, "files", coverage_sources_paths(collector->sources));
    g_autofree char *cache_dir = instrumenter_cache(collector->config);
    json_add_string(request, "cacheDir", cache_dir);
    return request;
}

void collector_note(Collector *collector, TestId file, const cJSON *message)
{
    const char *path = json_string(message, "path");
    if (collector->sources && path && coverage_sources_have(collector->sources, path))
        ledger_note(collector->ledger, file, message, version_of(collector, path));
}

void collector_end_job(Collector *collector, TestId file, Measured measured)
{
    if (measured == MEASURED_NOTHING) {
        ledger_discard(collector->ledger, file);
        return;
    }
    gboolean was_outdated = g_hash_table_remove(collector->outdated, &file);
    ledger_commit(collector->ledger, file, measured == MEASURED_ALL || was_outdated);
}

void collector_forget(Collector *collector, TestId file)
{
    g_hash_table_remove(collector->outdated, &file);
    ledger_forget(collector->ledger, file);
}

static gboolean are_same(const GPtrArray *a, const GPtrArray *b)
{
    for (guint i = 0; a->len == b->len && i < a->len; i++) {
        if (a->pdata[i] != b->pdata[i])
            return FALSE;
    }
    return a->len == b->len;
}

static GPtrArray *add_up(const Collector *collector)
{
    GPtrArray *coverage = coverage_new();
    for (char *const *path = coverage_sources_paths(collector->sources); *path; path++) {
        Hash version = version_of(collector, *path);
        if (hash_equal(version, (Hash){0}))
            continue;
        const FileCoverage *file = ledger_sum(collector->ledger, *path, version);
        if (!file)
            file = unloaded_get(collector->unloaded, *path, version,
                                collector->config->erased_coverage_mode);
        if (file)
            g_ptr_array_add(coverage, file_coverage_ref(file));
    }
    return coverage;
}

gboolean collector_settle(Collector *collector)
{
    if (!collector->sources)
        return TRUE;
    for (char *const *text = coverage_sources_warnings(collector->sources); *text; text++)
        warn_once(collector, *text);
    if (unloaded_is_busy(collector->unloaded))
        return FALSE;
    g_autoptr(GPtrArray) coverage = add_up(collector);
    g_autofree char *cache_dir = instrumenter_cache(collector->config);
    if (unloaded_ask(collector->unloaded, collector->node, cache_dir))
        return FALSE;
    if (collector->published && are_same(collector->published, coverage))
        return TRUE;
    g_clear_pointer(&collector->published, g_ptr_array_unref);
    collector->published = g_steal_pointer(&coverage);
    collector->is_unsaved = TRUE;
    publish(collector->publisher, (Event){EVENT_COVERAGE, .coverage = collector->published});
    return TRUE;
}

char *collector_shortfall(const Collector *collector)
{
    if (!collector->sources)
        return NULL;
    g_autoptr(GPtrArray) nothing = coverage_new();
    return coverage_shortfall(collector->published ? collector->published : nothing,
                              collector->config->coverage_thresholds);
}

void collector_save(Collector *collector)
{
    if (collector->is_unsaved)
        stored_coverage_save(collector->config->cache_dir, collector->config->root,
                             collector->published, collector->watching);
    collector->is_unsaved = FALSE;
}
