#include "loop/watching.h"

#include "base/path.h"
#include "base/task.h"
#include "config/outputs.h"
#include "watch/watcher.h"

typedef struct {
    char *branch;
    GStrv changed; /* NULL if git cannot tell */
} GitStatus;

struct Watching {
    const Config *config;
    Git *git;
    gboolean shows_git;
    Publisher *publisher;
    Wakeup *wakeup;
    WatchingHooks hooks;

    Watcher *watcher;
    const Scan *scan; /* may be NULL */
    gboolean is_ready, covers_ignored;

    GStrv git_files; /* NULL until the first walk has ended */
    gboolean has_repository;
    GitStatus status;
    GHashTable *uncommitted; /* each path to how many looks had begun when it was saved */
    guint looks;
    gboolean has_looked;
    char *head; /* the branch, as of the last change to HEAD */
    gboolean has_switched;

    /* git's status can take seconds, so it has a thread. */
    Task *task;
    GitStatus found; /* the task's own */
    gboolean is_status_due;
};

static void look_at_git(gpointer data)
{
    Watching *watching = data;
    watching->found.branch = repo_branch(watching->git);
    watching->found.changed = repo_changed_files(watching->git, NULL, NULL);
}

static gboolean was_looked_at(gpointer path, gpointer looks, gpointer watching)
{
    return GPOINTER_TO_UINT(looks) < ((const Watching *)watching)->looks;
}

static void add_uncommitted(Watching *watching, const char *path)
{
    g_hash_table_insert(watching->uncommitted, g_strdup(path), GUINT_TO_POINTER(watching->looks));
}

static void clear_status(GitStatus *status)
{
    g_free(status->branch);
    g_strfreev(status->changed);
}

static void start_look(Watching *watching);

static void on_git_seen(gpointer data)
{
    Watching *watching = data;
    g_clear_pointer(&watching->task, task_free);
    clear_status(&watching->status);
    watching->status = watching->found;
    watching->has_looked = TRUE;
    if (!watching->head)
        watching->head = g_strdup(watching->status.branch);
    g_hash_table_foreach_remove(watching->uncommitted, was_looked_at, watching);
    for (char **path = watching->status.changed; path && *path; path++)
        add_uncommitted(watching, *path);
    watching->found = (GitStatus){0};
    wakeup_now(watching->wakeup);
    if (watching->is_status_due)
        start_look(watching);
}

static void start_look(Watching *watching)
{
    watching->is_status_due = watching->task != NULL;
    if (watching->task || !watching->git_files)
        return;
    watching->looks++;
    watching->task = task_start(look_at_git, on_git_seen, watching);
}

void watching_refresh_git(Watching *watching)
{
    if (watching->shows_git)
        start_look(watching);
}

static gboolean has_head(const Watching *watching)
{
    const char *head = watching->git_files[0];
    return head && g_file_test(head, G_FILE_TEST_EXISTS);
}

static void watch_git(Watching *watching)
{
    watching->git_files = repo_state_files(watching->git);
    watching->has_repository = has_head(watching);
    for (char **path = watching->git_files; *path; path++)
        watcher_add_path(watching->watcher, *path);
    start_look(watching);
}

/* Returns whether path is one of git's own. */
static gboolean take_git_file(Watching *watching, const char *path)
{
    if (!watching->git_files || !g_strv_contains((const char *const *)watching->git_files, path))
        return FALSE;
    start_look(watching);
    gboolean had_none = !watching->has_repository;
    watching->has_repository = has_head(watching);
    if (g_str_has_suffix(path, "/HEAD")) {
        g_autofree char *old = watching->head;
        watching->head = repo_branch(watching->git);
        watching->has_switched = old && g_strcmp0(old, watching->head) != 0;
    }
    if (had_none || !(g_str_has_suffix(path, "/HEAD") || g_str_has_suffix(path, "/index")))
        watching_reconsider(watching);
    return TRUE;
}

static void on_changed(const GPtrArray *paths, gint64 since_us, gpointer data)
{
    Watching *watching = data;
    g_autoptr(GPtrArray) saved = g_ptr_array_sized_new(paths->len);
    for (guint i = 0; i < paths->len; i++) {
        if (!take_git_file(watching, paths->pdata[i]))
            g_ptr_array_add(saved, paths->pdata[i]);
    }
    for (guint i = 0; watching->has_repository && i < saved->len; i++) {
        if (!path_is_installed(saved->pdata[i]))
            add_uncommitted(watching, saved->pdata[i]);
    }
    watching->hooks.saved(saved, since_us, watching->hooks.data);
}

static gboolean skips(const char *dir, gpointer data)
{
    const Watching *watching = data;
    if (g_str_has_suffix(dir, "/.git") || g_str_has_suffix(dir, "/node_modules") ||
        path_is_within(dir, watching->config->cache_dir))
        return TRUE;
    for (char **named = watching->scan ? watching->scan->named_folders : NULL; named && *named;
         named++) {
        if (path_is_within(dir, *named))
            return FALSE;
    }
    return !watching->covers_ignored && repo_ignores(watching->git, dir, TRUE);
}

static gboolean holds(gpointer watching)
{
    return repo_is_busy(((Watching *)watching)->git);
}

static void on_ready(gpointer data)
{
    Watching *watching = data;
    if (!watching->git_files)
        watch_git(watching);
    watching->is_ready = TRUE;
    watching->hooks.ready(watching->hooks.data);
}

static void on_warning(const char *text, gpointer watching)
{
    publish_log(((Watching *)watching)->publisher, LOG_WARNING, "%s", text);
}

Watching *watching_new(const Config *config, Git *git, gboolean shows_git, Publisher *publisher,
                       Wakeup *wakeup, const WatchingHooks *hooks)
{
    static const WatchHooks watch_hooks = {skips, holds, on_ready, on_changed, on_warning};
    Watching *watching = g_new(Watching, 1);
    *watching = (Watching){config, git, shows_git, publisher, wakeup, *hooks};
    watching->uncommitted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    watching->watcher = watcher_new(config->poll_ms, &watch_hooks, watching);
    watcher_add_tree(watching->watcher, config->root);
    return watching;
}

void watching_free(Watching *watching)
{
    g_clear_pointer(&watching->task, task_free);
    watcher_free(watching->watcher);
    g_strfreev(watching->git_files);
    clear_status(&watching->status);
    clear_status(&watching->found);
    g_hash_table_unref(watching->uncommitted);
    g_free(watching->head);
    g_free(watching);
}

/* A config file that is missing above the project is not waited for, since that would mean watching
 * busy folders such as /tmp. */
static void watch_sources(Watching *watching, const ProjectState *state)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, state->sources);
    for (const char *path; g_hash_table_iter_next(&each, (gpointer *)&path, NULL);) {
        if (path_is_within(path, state->config->root) || g_file_test(path, G_FILE_TEST_EXISTS))
            watcher_add_path(watching->watcher, path);
    }
    if (state->config->plan)
        watcher_add_path(watching->watcher, state->config->plan);
}

void watching_take_scan(Watching *watching, const Scan *scan)
{
    const Scan *old = watching->scan;
    watching->scan = scan;
    watching->config = scan->state->config;
    if (!old || old->state != scan->state)
        watch_sources(watching, scan->state);
    for (char **dir = scan->named_folders; *dir; dir++) {
        if (old && g_strv_contains((const char *const *)old->named_folders, *dir))
            continue;
        watcher_add_path(watching->watcher, *dir);
        watcher_add_tree(watching->watcher, *dir);
        watching->is_ready = FALSE;
    }
}

void watching_add_path(Watching *watching, const char *path)
{
    watcher_add_path(watching->watcher, path);
}

void watching_reconsider(Watching *watching)
{
    watching->is_ready = FALSE;
    watcher_reconsider(watching->watcher);
}

void watching_cover_ignored(Watching *watching)
{
    if (!watching->covers_ignored) {
        watching->covers_ignored = TRUE;
        watching_reconsider(watching);
    }
}

gboolean watching_is_ready(const Watching *watching)
{
    return watching->is_ready;
}

gboolean watching_is_pending(Watching *watching)
{
    return watcher_is_pending(watching->watcher);
}

void watching_catch_up(Watching *watching)
{
    watcher_catch_up(watching->watcher);
}

gboolean watching_is_own_output(const Watching *watching, const char *path)
{
    /* A report is written under a longer name first. */
    g_auto(GStrv) outputs = config_list_outputs(watching->config);
    for (char **output = outputs; *output; output++) {
        if (g_str_has_prefix(path, *output) &&
            (path_is_within(path, *output) || !g_file_test(*output, G_FILE_TEST_IS_DIR)))
            return TRUE;
    }
    return FALSE;
}

const char *watching_branch(const Watching *watching)
{
    return watching->status.branch;
}

gboolean watching_is_dirty(const Watching *watching)
{
    return watching->status.changed && *watching->status.changed;
}

GHashTable *watching_uncommitted(const Watching *watching)
{
    return watching->has_looked ? watching->uncommitted : NULL;
}

const char *watching_take_switch(Watching *watching)
{
    gboolean has_switched = watching->has_switched;
    watching->has_switched = FALSE;
    return has_switched ? watching->head : NULL;
}
