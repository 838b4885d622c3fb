#include "loop/covering.h"

#include "loop/covering_blanks.h"
#include "store/coverage.h"
#include "tree/coverage_ledger.h"

struct Covering {
    Ledger *ledger;
    Blanks *blanks;
    GPtrArray *published; /* may be NULL */
    GHashTable *warned;   /* the set of texts */
    gboolean unsaved;
    char *shortfall;
};

static gboolean is_on(const Loop *loop)
{
    return loop->survey && loop->survey->covered && !loop->options.only_lists;
}

static void warn_once(const char *text, gpointer data)
{
    Loop *loop = data;
    if (g_hash_table_add(loop->covering->warned, g_strdup(text)))
        loop_log(loop, LOG_WARNING, "%s", text);
}

static struct Covering *covering_of(Loop *loop)
{
    if (!loop->covering) {
        loop->covering = g_new0(struct Covering, 1);
        loop->covering->ledger = ledger_new();
        loop->covering->blanks = blanks_new(loop, warn_once);
        loop->covering->warned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    }
    return loop->covering;
}

/* Zero for a file that is gone. Looking a path up has it watched. */
static Hash version_of(const Loop *loop, const char *path)
{
    Entry *entry = disk_lookup(graph_resolver(loop->graph)->disk, path);
    return entry->kind == ENTRY_FILE ? entry_fingerprint(entry, ASPECT_CONTENT) : (Hash){0};
}

void covering_begin_run(Unit *unit)
{
    unit->covered_before |= unit->node->file->is_outdated;
}

cJSON *covering_request(const Unit *unit)
{
    Loop *loop = unit->loop;
    if (!is_on(loop) || unit->is_check || loop->config->inspect_brk)
        return NULL;
    covering_of(loop);
    if (runner_of(unit->settings)->process == PROCESS_PER_FILE)
        warn_once("perch does not instrument what a command runs, so those tests add to coverage "
                  "only if they send it.",
                  loop);
    cJSON *request = cJSON_CreateObject();
    json_add_strv(request, "files", coverage_sources_paths(loop->survey->covered));
    blanks_add_cache_dir(loop->config, request);
    return request;
}

void covering_note(const cJSON *message, gpointer data)
{
    const Unit *unit = data;
    const Loop *loop = unit->loop;
    const char *path = json_string(message, "path");
    if (is_on(loop) && unit->run && path && coverage_sources_have(loop->survey->covered, path))
        ledger_note(covering_of(unit->loop)->ledger, unit->node->id, message,
                    version_of(loop, path));
}

void covering_end_job(Unit *unit, gboolean complete)
{
    const struct Covering *covering = unit->loop->covering;
    if (!covering || !unit->node)
        return;
    if (!unit->run || unit->node->file->is_outdated) {
        ledger_discard(covering->ledger, unit->node->id);
        return;
    }
    ledger_commit(covering->ledger, unit->node->id,
                  (complete && unit->is_measured) || unit->covered_before);
    unit->covered_before = FALSE;
}

void covering_forget(const Unit *unit)
{
    if (unit->loop->covering)
        ledger_forget(unit->loop->covering->ledger, unit->node->id);
}

static gboolean are_same(const GPtrArray *a, const GPtrArray *b)
{
    for (guint i = 0; a->len == b->len && i < a->len; i++) {
        if (a->pdata[i] != b->pdata[i])
            return FALSE;
    }
    return a->len == b->len;
}

static GPtrArray *add_up(Loop *loop)
{
    const struct Covering *covering = loop->covering;
    GPtrArray *coverage = coverage_new();
    for (char *const *path = coverage_sources_paths(loop->survey->covered); *path; path++) {
        Hash version = version_of(loop, *path);
        if (hash_equal(version, (Hash){0}))
            continue;
        const FileCoverage *file = ledger_sum(covering->ledger, *path, version);
        file = file ? file : blanks_get(covering->blanks, *path, version);
        if (file)
            g_ptr_array_add(coverage, file_coverage_ref(file));
    }
    return coverage;
}

gboolean covering_settle(Loop *loop)
{
    if (!is_on(loop)) {
        if (loop->covering)
            loop_publish(loop, (Event){EVENT_COVERAGE});
        covering_free(loop);
        return TRUE;
    }
    struct Covering *covering = covering_of(loop);
    for (char *const *text = coverage_sources_warnings(loop->survey->covered); *text; text++)
        warn_once(*text, loop);
    if (blanks_are_busy(covering->blanks))
        return FALSE;
    g_autoptr(GPtrArray) coverage = add_up(loop);
    if (blanks_start(covering->blanks))
        return FALSE;
    if (covering->published && are_same(covering->published, coverage))
        return TRUE;
    g_clear_pointer(&covering->published, g_ptr_array_unref);
    covering->published = g_steal_pointer(&coverage);
    covering->unsaved = loop->owes_idle = TRUE;
    loop_publish(loop, (Event){EVENT_COVERAGE, .coverage = covering->published});
    return TRUE;
}

const char *covering_shortfall(Loop *loop)
{
    if (!is_on(loop))
        return NULL;
    struct Covering *covering = covering_of(loop);
    g_autoptr(GPtrArray) nothing = coverage_new();
    g_free(covering->shortfall);
    covering->shortfall = coverage_shortfall(covering->published ? covering->published : nothing,
                                             loop->config->coverage_thresholds);
    return covering->shortfall;
}

void covering_save(Loop *loop)
{
    if (!loop->covering || !loop->covering->unsaved)
        return;
    loop->covering->unsaved = FALSE;
    stored_coverage_save(loop->cache_dir, loop->root, loop->covering->published);
}

void covering_free(Loop *loop)
{
    covering_save(loop);
    g_autofree struct Covering *covering = g_steal_pointer(&loop->covering);
    if (!covering)
        return;
    blanks_free(covering->blanks);
    ledger_free(covering->ledger);
    g_clear_pointer(&covering->published, g_ptr_array_unref);
    g_hash_table_unref(covering->warned);
    g_free(covering->shortfall);
}
