#include "loop/coupling.h"

#include "tree/scope.h"

/* What a trial has shown of a call. */
typedef enum {
    FINDING_NONE,
    FINDING_AGREES,
    FINDING_DIFFERS,
} Finding;

struct Coupling {
    CouplingParts parts;
    GHashTable *findings; /* by the key of a call */
    Trial *trial;         /* may be NULL */
    char *on_trial;       /* the key of its call */
    gboolean is_exact;
};

Coupling *coupling_new(const CouplingParts *parts)
{
    const Coupling coupling = {*parts,
                               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return g_memdup2(&coupling, sizeof coupling);
}

void coupling_free(Coupling *coupling)
{
    g_clear_pointer(&coupling->trial, trial_free);
    g_hash_table_unref(coupling->findings);
    g_free(coupling->on_trial);
    g_free(coupling);
}

/* From the key of each call of Mocha to its TrackedFile. */
static GHashTable *list_calls(const Coupling *coupling)
{
    GHashTable *calls =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) all = files_list_unordered(coupling->parts.files);
    const RunnerSettings *last = NULL;
    GPtrArray *files = NULL;
    for (guint i = 0; i < all->len; i++) {
        const RunnerSettings *settings = ((const TrackedFile *)all->pdata[i])->settings;
        if (!settings->is_mochas)
            continue;
        if (settings != last) {
            g_autofree char *key = g_strdup_printf("%u %s", settings->call, settings->dir);
            if (!g_hash_table_contains(calls, key))
                g_hash_table_insert(calls, g_strdup(key), g_ptr_array_new());
            files = g_hash_table_lookup(calls, key);
            last = settings;
        }
        g_ptr_array_add(files, all->pdata[i]);
    }
    return calls;
}

static gboolean is_imported(const Coupling *coupling, const TrackedFile *file)
{
    const Entry *entry =
        disk_known(graph_resolver(coupling->parts.graph)->disk, file->node->file->path);
    return entry && entry->module && g_hash_table_size(entry->module->importers) > 0;
}

/* Why the files need one process, following "since ", or NULL. The caller frees it. */
static char *find_reason(const Coupling *coupling, const char *key, const GPtrArray *files)
{
    for (guint i = 0; files->len > 1 && i < files->len; i++) {
        const TrackedFile *file = files->pdata[i];
        const char *sign = file->node->file->has_only    ? "holds a .only"
                           : file->has_root_hooks        ? "has a hook outside any suite"
                           : is_imported(coupling, file) ? "is imported by another"
                                                         : NULL;
        if (sign)
            return g_strconcat(file->node->title, " ", sign, NULL);
    }
    gboolean differs =
        GPOINTER_TO_INT(g_hash_table_lookup(coupling->findings, key)) == FINDING_DIFFERS;
    return differs ? g_strdup("they give other results apart") : NULL;
}

static Finding compare_results(const Tree *apart, const Tree *together)
{
    g_autoptr(GPtrArray) files = tree_list_files(together);
    for (guint i = 0; i < files->len; i++) {
        const Node *tried = files->pdata[i], *file = tree_find(apart, tried->id);
        if (!file || file->tally.stale > 0)
            return FINDING_NONE;
        if (file->tally.passed != tried->tally.passed || file->tally.failed != tried->tally.failed)
            return FINDING_DIFFERS;
    }
    return FINDING_AGREES;
}

static void take_finding(Coupling *coupling)
{
    TrialState state = coupling->trial ? trial_state(coupling->trial) : TRIAL_RUNNING;
    if (state == TRIAL_RUNNING)
        return;
    Finding finding = state == TRIAL_ENDED
                          ? compare_results(coupling->parts.tree, trial_tree(coupling->trial))
                          : FINDING_NONE;
    g_clear_pointer(&coupling->trial, trial_free);
    g_autofree char *key = g_steal_pointer(&coupling->on_trial);
    if (finding != FINDING_NONE)
        g_hash_table_insert(coupling->findings, g_steal_pointer(&key), GINT_TO_POINTER(finding));
}

void coupling_judge(Coupling *coupling)
{
    take_finding(coupling);
    g_autoptr(GHashTable) calls = list_calls(coupling);
    GHashTableIter each;
    g_hash_table_iter_init(&each, calls);
    for (gpointer key, value; g_hash_table_iter_next(&each, &key, &value);) {
        const GPtrArray *files = value;
        const RunnerSettings *call = ((const TrackedFile *)files->pdata[0])->settings;
        g_autofree char *reason = find_reason(coupling, key, files);
        if (reason && !call->shared && !rescan_is_asked(coupling->parts.rescan)) {
            publish_log(coupling->parts.publisher, LOG_NOTICE,
                        "Mocha's files now share a process, since %s.", reason);
        }
        rescan_set_coupled(coupling->parts.rescan, call,
                           reason || (coupling->is_exact && files->len > 1));
    }
}

/* A trial runs every test, so each must have a current result, and be one that may run unasked. */
static gboolean is_fit_for_trial(const GPtrArray *files)
{
    for (guint i = 0; i < files->len; i++) {
        const TrackedFile *file = files->pdata[i];
        if (file->settings->shared || file->on_request || file->lines ||
            file->node->tally.stale > 0 || file->node->file->listing != FRESHNESS_CURRENT)
            return FALSE;
    }
    return files->len > 1;
}

static Trial *try_together(const CouplingParts *parts, const GPtrArray *files)
{
    /* Mocha's global fixtures are up already, in a process of their own. */
    g_autoptr(RunnerSettings) settings =
        runner_settings_copy(((const TrackedFile *)files->pdata[0])->settings);
    settings->shared = TRUE;
    cJSON_AddFalseToObject(settings->extra, "fixtures");
    return trial_start(&(TrialParts){rescan_current(parts->rescan), parts->graph, parts->pool,
                                     parts->changes, parts->wakeup},
                       &(TrialSpec){files, settings});
}

void coupling_start_trial(Coupling *coupling)
{
    const CouplingParts *parts = &coupling->parts;
    const Config *config = rescan_config(parts->rescan);
    guint scoped = 0;
    scope_ids(parts->tree, &scoped);
    if (scoped > 0 || selection_is_narrow(parts->selection) || config->inspect_brk ||
        config->bail || config->update)
        return;
    g_autoptr(GHashTable) calls = list_calls(coupling);
    GHashTableIter each;
    g_hash_table_iter_init(&each, calls);
    for (gpointer key, files; !coupling->trial && g_hash_table_iter_next(&each, &key, &files);) {
        if (g_hash_table_contains(coupling->findings, key) || !is_fit_for_trial(files))
            continue;
        coupling->trial = try_together(parts, files);
        coupling->on_trial = coupling->trial ? g_strdup(key) : NULL;
    }
}

gboolean coupling_end_trial(Coupling *coupling)
{
    if (coupling->trial)
        trial_cancel(coupling->trial);
    take_finding(coupling);
    return !coupling->trial;
}

const Trial *coupling_trial(const Coupling *coupling)
{
    return coupling->trial;
}

void coupling_set_exact(Coupling *coupling, gboolean is_exact)
{
    guint scoped = 0;
    scope_ids(coupling->parts.tree, &scoped);
    coupling->is_exact = is_exact && scoped == 0;
    coupling_judge(coupling);
}
