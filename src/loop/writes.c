#include "loop/writes.h"

#include "program/inputs.h"

enum {
    /* How long after a job its children's writes may still be on their way from the watcher. */
    EFFECTS_LINGER_MS = 50,
    MOST_WRITTEN = 100000,
};

struct Writes {
    GHashTable *paths;
    gint64 effects_until_us; /* a test's own children may have written until then */
};

Writes *writes_new(void)
{
    Writes *writes = g_new0(Writes, 1);
    writes->paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return writes;
}

void writes_free(Writes *writes)
{
    g_hash_table_unref(writes->paths);
    g_free(writes);
}

void writes_add(Writes *writes, const GPtrArray *paths)
{
    if (g_hash_table_size(writes->paths) > MOST_WRITTEN)
        g_hash_table_remove_all(writes->paths);
    for (guint i = 0; i < paths->len; i++)
        g_hash_table_add(writes->paths, g_strdup(paths->pdata[i]));
}

gboolean writes_include(const Writes *writes, const char *path)
{
    return g_hash_table_contains(writes->paths, path);
}

gboolean writes_are_under_way(const Loop *loop, const char *path)
{
    for (guint i = 0; i < loop->running->len; i++) {
        if (program_wrote(((const Unit *)loop->running->pdata[i])->program, path))
            return TRUE;
    }
    return FALSE;
}

void writes_end_job(const Unit *unit)
{
    const Loop *loop = unit->loop;
    gint64 linger_ms = EFFECTS_LINGER_MS + 2 * (gint64)loop->config->poll_ms;
    if (job_has_effects(unit->job))
        loop->writes->effects_until_us = g_get_monotonic_time() + linger_ms * 1000;
}

gboolean writes_may_be_unseen(const Loop *loop)
{
    for (guint i = 0; i < loop->running->len; i++) {
        if (job_has_effects(((const Unit *)loop->running->pdata[i])->job))
            return TRUE;
    }
    gint64 until_us = loop->writes->effects_until_us;
    return until_us > 0 && (!loop->options.watching || g_get_monotonic_time() < until_us);
}
