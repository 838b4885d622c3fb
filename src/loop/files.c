#include "loop/files.h"

#include <string.h>

#include "base/path.h"
#include "program/inputs.h"
#include "select/requested.h"
#include "tree/edit.h"

struct Files {
    gboolean only_lists;
    Tree *tree;
    Graph *graph;
    Scheduler *scheduler;
    Store *store;
    GHashTable *by_id;    /* TestId * to TrackedFile */
    GHashTable *unsaved;  /* the set of TrackedFile */
    GHashTable *declined; /* the set of their paths */
};

static void clear_file(gpointer data)
{
    TrackedFile *file = data;
    program_free(file->program);
    g_clear_pointer(&file->lines, g_array_unref);
    runner_settings_unref(file->settings);
    g_free(file->harm);
    g_strfreev(file->variables);
}

TrackedFile *tracked_file_ref(TrackedFile *file)
{
    return g_rc_box_acquire(file);
}

void tracked_file_unref(TrackedFile *file)
{
    g_rc_box_release_full(file, clear_file);
}

gboolean tracked_file_is_type_check(const TrackedFile *file)
{
    return runner_has(file->settings, RUNNER_CHECKS_TYPES);
}

gboolean tracked_file_is_step(const TrackedFile *file)
{
    return file->settings->kind != PART_TESTS;
}

gboolean tracked_file_has_tests(const TrackedFile *file)
{
    return !tracked_file_is_type_check(file) && !tracked_file_is_step(file);
}

guint tracked_file_rank(const TrackedFile *file)
{
    return file->settings->rank + (file->resumes ? RANKS_PER_PART - 1 : 0);
}

History tracked_file_history(const TrackedFile *file)
{
    return (History){file->node->tally.failing > 0, file->node->result.duration_ms};
}

Files *files_new(gboolean only_lists, Tree *tree, Graph *graph, Scheduler *scheduler, Store *store)
{
    Files *files = g_memdup2(&(Files){only_lists, tree, graph, scheduler, store}, sizeof *files);
    files->by_id = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL,
                                         (GDestroyNotify)tracked_file_unref);
    files->unsaved = g_hash_table_new(NULL, NULL);
    files->declined = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return files;
}

void files_free(Files *files)
{
    g_hash_table_unref(files->unsaved);
    g_hash_table_unref(files->declined);
    g_hash_table_unref(files->by_id);
    g_free(files);
}

static void add_limit(GArray *limits, const char *kind, const char *name, guint most)
{
    g_autofree char *key = g_strconcat(kind, "\n", name, NULL);
    g_array_append_vals(limits, &(Limit){g_quark_from_string(key), most}, 1);
}

static Stage stage_of(const TrackedFile *file)
{
    static const StageKind kinds[] = {
        [PART_TESTS] = STAGE_TESTS,  [PART_CHECKER] = STAGE_CHECK, [PART_PREPARATION] = STAGE_STEP,
        [PART_WRAPPER] = STAGE_STEP, [PART_RUNNER] = STAGE_STEP,   [PART_CLOSING] = STAGE_CLOSING};
    return (Stage){tracked_file_rank(file),
                   tracked_file_is_type_check(file) ? STAGE_CHECK : kinds[file->settings->kind],
                   g_quark_from_string(file->settings->dir)};
}

static GQuark shared_process_of(const RunnerSettings *settings)
{
    g_autofree char *key = g_strdup_printf("%u %s", settings->call, settings->dir);
    return settings->shared ? g_quark_from_string(key) : 0;
}

/* Tells the scheduler how the file may run, by its settings and its groups. */
static void schedule(const Files *files, TrackedFile *file, const Config *config)
{
    const RunnerSettings *settings = file->settings;
    const Node *node = file->node;
    gboolean is_check = !tracked_file_has_tests(file);
    g_autoptr(GArray) limits = g_array_new(FALSE, FALSE, sizeof(Limit));
    if (runner_has(settings, RUNNER_IS_FOREIGN))
        add_limit(limits, settings->runner, settings->dir, settings->serial ? 1 : G_MAXUINT);
    file->on_request = FALSE;
    for (guint i = 0; i < config->groups->len && !tracked_file_is_step(file); i++) {
        const Group *group = config->groups->pdata[i];
        if (!glob_list_matches(group->files, node->file->path))
            continue;
        file->on_request |= group->on_request;
        if (group->jobs > 0 && !is_check)
            add_limit(limits, "group", group->name, group->jobs);
    }

    const FileTraits traits = {
        .name = node->title,
        .is_check = is_check,
        .exclusive = config->inspect_brk,
        .retry_alone = settings->retry_alone && !settings->shared,
        .continues = !settings->shared && !settings->bail,
        .bails = !is_check && (settings->bail || config->bail),
        .shared_process = shared_process_of(settings),
        .stage = stage_of(file),
        .given_place = config->shuffle ? (guint32)hash_join_int((Hash){node->id}, config->seed).low
                                       : G_MAXUINT32 - settings->place,
        .limits = (const Limit *)(void *)limits->data,
        .limit_count = limits->len,
    };
    if (file->scheduled)
        scheduled_configure(file->scheduled, &traits);
    else
        file->scheduled = scheduler_add(files->scheduler, &traits, file);
}

static gboolean has_several_packages(const GPtrArray *found)
{
    for (guint i = 1; i < found->len; i++) {
        const TestFile *first = found->pdata[0], *file = found->pdata[i];
        if (strcmp(first->settings->package, file->settings->package) != 0)
            return TRUE;
    }
    return FALSE;
}

static TrackedFile *find_or_add(Files *files, const TestFile *found, gboolean under_package)
{
    const RunnerSettings *settings = found->settings;
    g_autofree char *row = runner_settings_row(settings);
    gboolean is_step = settings->kind != PART_TESTS;
    const FileSpec spec = {
        .path = found->path,
        .project = row,
        .runner = settings->label ? settings->label : settings->runner,
        .package = under_package ? settings->package : NULL,
        .in_every_scope =
            runner_has(settings, RUNNER_CHECKS_TYPES) || (is_step && settings->kind != PART_RUNNER),
        .step_rank = is_step ? settings->rank : 0,
    };
    Node *node = tree_add_file(files->tree, &spec);
    TrackedFile *file = files_find(files, node->id);
    if (!file) {
        file = g_rc_box_new0(TrackedFile);
        file->node = node;
        g_hash_table_insert(files->by_id, &node->id, file);
    }
    return file;
}

FileChanges files_take_scan(Files *files, const Scan *scan, Targets *targets)
{
    FileChanges changes = {g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new()};
    g_autoptr(GHashTable) present = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_ptr_array_extend(all, scan->files, NULL, NULL);
    if (!files->only_lists)
        g_ptr_array_extend(all, scan->steps, NULL, NULL);
    gboolean under_packages = has_several_packages(all);
    for (guint i = 0; i < all->len; i++) {
        const TestFile *found = all->pdata[i];
        if (g_hash_table_contains(files->declined, found->path))
            continue;
        TrackedFile *file = find_or_add(files, found, under_packages);
        g_hash_table_add(present, file);

        g_autoptr(RunnerSettings) old = file->settings;
        file->settings = targets_settings(targets, found->settings);
        g_clear_pointer(&file->lines, g_array_unref);
        file->lines = found->lines ? g_array_copy(found->lines) : NULL;
        file->place = found->place;
        schedule(files, file, scan->state->config);
        if (file->settings == old && !scan_has_triggers(scan))
            continue;
        scan_apply(scan, &(TestFile){found->path, file->settings}, files->graph, &file->program,
                   file);
        g_ptr_array_add(old ? changes.reconfigured : changes.added, file);
    }

    g_autoptr(GPtrArray) nodes = tree_list_files(files->tree);
    for (guint i = 0; i < nodes->len; i++) {
        TrackedFile *file = files_find(files, ((const Node *)nodes->pdata[i])->id);
        if (file && !g_hash_table_contains(present, file))
            g_ptr_array_add(changes.gone, file);
    }
    if (files->only_lists || !scan_awaits_calls(scan))
        files_drop_remembered(files);
    return changes;
}

void files_drop_remembered(Files *files)
{
    g_autoptr(GPtrArray) nodes = tree_list_files(files->tree);
    for (guint i = 0; i < nodes->len; i++) {
        Node *node = nodes->pdata[i];
        if (!files_find(files, node->id))
            tree_remove(files->tree, node);
    }
}

void file_changes_clear(FileChanges *changes)
{
    g_clear_pointer(&changes->added, g_ptr_array_unref);
    g_clear_pointer(&changes->reconfigured, g_ptr_array_unref);
    g_clear_pointer(&changes->gone, g_ptr_array_unref);
}

void files_remove(Files *files, TrackedFile *file)
{
    Node *node = g_steal_pointer(&file->node);
    scheduled_remove(file->scheduled);
    g_hash_table_remove(files->unsaved, file);
    g_hash_table_remove(files->by_id, &node->id);
    tree_remove(files->tree, node);
}

void files_decline(Files *files, TrackedFile *file)
{
    g_hash_table_add(files->declined, g_strdup(file->node->file->path));
    files_remove(files, file);
}

TrackedFile *files_find(const Files *files, TestId id)
{
    return g_hash_table_lookup(files->by_id, &id);
}

GPtrArray *files_list(const Files *files)
{
    g_autoptr(GPtrArray) nodes = tree_list_files(files->tree);
    GPtrArray *list = g_ptr_array_sized_new(nodes->len);
    for (guint i = 0; i < nodes->len; i++) {
        TrackedFile *file = files_find(files, ((const Node *)nodes->pdata[i])->id);
        if (file)
            g_ptr_array_add(list, file);
    }
    return list;
}

static void add_value(gpointer key, gpointer value, gpointer list)
{
    g_ptr_array_add(list, value);
}

GPtrArray *files_list_unordered(const Files *files)
{
    GPtrArray *list = g_ptr_array_sized_new(g_hash_table_size(files->by_id));
    g_hash_table_foreach(files->by_id, add_value, list);
    return list;
}

GPtrArray *files_list_reads(const Files *files)
{
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) all = files_list_unordered(files);
    for (guint i = 0; i < all->len; i++) {
        const TrackedFile *file = all->pdata[i];
        if (tracked_file_has_tests(file))
            program_list_reads(file->program, paths);
    }
    GPtrArray *sorted = g_ptr_array_sized_new(g_hash_table_size(paths));
    g_hash_table_foreach(paths, add_value, sorted);
    g_ptr_array_sort(sorted, path_compare);
    return sorted;
}

typedef struct {
    const Tree *tree;
    const Request *request; /* may be NULL */
} Marking;

static gboolean mark_queued(Node *node, gpointer data)
{
    const Marking *marking = data;
    gboolean is_queued =
        marking->request &&
        (node->file ||
         (node->kind == NODE_TEST && request_takes_test(marking->request, marking->tree, node)));
    if (node->activity != ACTIVITY_RUNNING)
        node_set_activity(node, is_queued ? ACTIVITY_QUEUED : ACTIVITY_IDLE);
    return TRUE;
}

void files_show_queued(const Files *files, const TrackedFile *file)
{
    const Request *request =
        scheduled_is_in_run(file->scheduled) ? NULL : scheduled_next_request(file->scheduled);
    if (request || file->node->activity == ACTIVITY_QUEUED)
        node_walk(file->node, mark_queued, &(Marking){files->tree, request});
}

void files_request(const Files *files, TrackedFile *file, const Request *request)
{
    if (scheduled_request(file->scheduled, request, tracked_file_history(file)))
        files_show_queued(files, file);
}

void files_note_results(Files *files, TrackedFile *file)
{
    if (!tracked_file_is_step(file))
        g_hash_table_add(files->unsaved, file);
}

void files_save(Files *files)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, files->unsaved);
    for (const TrackedFile *file; g_hash_table_iter_next(&each, (gpointer *)&file, NULL);)
        store_keep_file(files->store, file->node);
    g_hash_table_remove_all(files->unsaved);
    store_save_tree(files->store);
}
