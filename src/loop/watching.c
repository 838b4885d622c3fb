#include "loop/watching.h"

#include <string.h>

#include "base/path.h"
#include "loop/changes.h"
#include "loop/repository.h"
#include "loop/units.h"
#include "loop/writes.h"

static gboolean is_own_output(const Loop *loop, const char *path)
{
    if (path_is_within(path, loop->cache_dir) ||
        (loop->config->coverage && path_is_within(path, loop->config->coverage_dir)))
        return TRUE;
    for (char **reporter = loop->config->reporters; *reporter; reporter++) {
        const char *file = strchr(*reporter, '=');
        if (file && g_str_has_prefix(path, file + 1))
            return TRUE;
    }
    g_autofree char *out = g_file_read_link("/proc/self/fd/1", NULL);
    g_autofree char *err = g_file_read_link("/proc/self/fd/2", NULL);
    return g_strcmp0(path, out) == 0 || g_strcmp0(path, err) == 0;
}

/* A file that no test is known to depend on. Saving it still takes in what is stale, since tests
 * that have not run may read it. */
static void note_unknown(Loop *loop, const char *path)
{
    if (writes_include(loop->writes, path) || repo_ignores(loop->git, path, FALSE))
        return;
    g_autofree char *name = loop_show_path(loop, path);
    g_autofree char *reason = g_strconcat(name, " changed", NULL);
    loop->owes_idle = TRUE;
    if (!loop->run.open && loop->suspects->len == 0) /* a save that is being checked comes first */
        loop_begin_save(loop, reason);
}

static GPtrArray *sift(Loop *loop, const GPtrArray *paths)
{
    for (guint i = 0; i < loop->running->len; i++)
        job_flush(((Unit *)loop->running->pdata[i])->job);
    GPtrArray *kept = g_ptr_array_new();
    gboolean any_known = FALSE;
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        gboolean is_known = disk_known(graph_resolver(loop->graph)->disk, path) != NULL;
        if (repository_takes(loop->repository, path) || writes_are_under_way(loop, path) ||
            (!is_known && is_own_output(loop, path)))
            continue;
        g_ptr_array_add(kept, (gpointer)path);
        any_known |= is_known;
    }
    loop->owes_idle |= any_known;
    for (guint i = 0; i < kept->len && !any_known && !loop->saw_save; i++)
        note_unknown(loop, kept->pdata[i]);
    return kept;
}

static void on_changed(const GPtrArray *paths, gint64 since_us, gpointer data)
{
    Loop *loop = data;
    if (!loop->survey) {
        loop_renew(loop, RENEW_FILES);
        return;
    }
    loop->reason_us = loop->reason_us ? loop->reason_us : since_us;
    /* An empty report only ends a sweep. A survey for each would never stop under --poll. */
    if (loop->doubts_survey && paths->len > 0)
        loop_renew(loop, RENEW_FILES);
    g_autoptr(GPtrArray) kept = sift(loop, paths);
    if (kept->len > 0)
        changes_take(loop, kept, FALSE);
    loop_advance(loop);
}

static gboolean skips(const char *dir, gpointer data)
{
    const Loop *loop = data;
    if (g_str_has_suffix(dir, "/.git") || g_str_has_suffix(dir, "/node_modules") ||
        path_is_within(dir, loop->cache_dir))
        return TRUE;
    for (char **named = loop->survey ? loop->survey->named_folders : NULL; named && *named;
         named++) {
        if (path_is_within(dir, *named))
            return FALSE;
    }
    return repo_ignores(loop->git, dir, TRUE);
}

static gboolean holds(gpointer data)
{
    return repo_is_busy(((Loop *)data)->git);
}

/* Files were listed before their folders were watched, so they are listed once more. */
static void on_ready(gpointer data)
{
    Loop *loop = data;
    if (!loop->repository)
        loop->repository = repository_new(loop);
    loop->watches_ready = TRUE;
    loop_renew(loop, RENEW_FILES);
    loop_advance(loop);
}

void watching_start(Loop *loop, const Config *config)
{
    static const WatchHooks hooks = {skips, holds, on_ready, on_changed, loop_warn};
    loop->watcher = watcher_new(config->poll_ms, &hooks, loop);
    watcher_add_tree(loop->watcher, config->root);
}
