#include "exec/job_snapshots.h"

#include <string.h>

typedef struct {
    char *by_aspect[ASPECT_SOURCE + 1];
} Stamps;

struct JobSnapshots {
    GPtrArray *list;
    GHashTable *by_path; /* a path to its Snapshot */
    GHashTable *stamps;  /* a path to its Stamps */
};

static void drop_content(Snapshot *snapshot)
{
    if (snapshot->content)
        g_string_free(g_steal_pointer(&snapshot->content), TRUE);
}

static void snapshot_free(gpointer data)
{
    Snapshot *snapshot = data;
    drop_content(snapshot);
    g_free(snapshot->path);
    g_free(snapshot);
}

static void stamps_free(gpointer data)
{
    Stamps *stamps = data;
    for (gsize i = 0; i < G_N_ELEMENTS(stamps->by_aspect); i++)
        g_free(stamps->by_aspect[i]);
    g_free(stamps);
}

JobSnapshots *job_snapshots_new(void)
{
    const JobSnapshots snapshots = {
        g_ptr_array_new_with_free_func(snapshot_free), g_hash_table_new(g_str_hash, g_str_equal),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, stamps_free)};
    return g_memdup2(&snapshots, sizeof snapshots);
}

void job_snapshots_free(JobSnapshots *snapshots)
{
    g_hash_table_unref(snapshots->stamps);
    g_hash_table_unref(snapshots->by_path);
    g_ptr_array_unref(snapshots->list);
    g_free(snapshots);
}

void job_snapshots_note_input(JobSnapshots *snapshots, const char *path, Aspect aspect,
                              const char *stamp)
{
    Stamps *stamps = g_hash_table_lookup(snapshots->stamps, path);
    if (aspect >= G_N_ELEMENTS(stamps->by_aspect))
        return;
    if (!stamps) {
        stamps = g_new0(Stamps, 1);
        g_hash_table_insert(snapshots->stamps, g_strdup(path), stamps);
    }
    g_free(stamps->by_aspect[aspect]);
    stamps->by_aspect[aspect] = g_strdup(stamp);
}

void job_snapshots_note_write(JobSnapshots *snapshots, const char *path)
{
    g_hash_table_remove(snapshots->stamps, path);
}

static Snapshot *add_snapshot(JobSnapshots *snapshots, const char *path)
{
    Snapshot *snapshot = g_memdup2(&(Snapshot){g_strdup(path)}, sizeof *snapshot);
    g_ptr_array_add(snapshots->list, snapshot);
    g_hash_table_insert(snapshots->by_path, snapshot->path, snapshot);
    if (!g_hash_table_contains(snapshots->stamps, path)) {
        g_autofree char *stamp = disk_stamp_now(path, ASPECT_CONTENT);
        job_snapshots_note_input(snapshots, path, ASPECT_CONTENT, stamp);
    }
    return snapshot;
}

void job_snapshots_take(JobSnapshots *snapshots, const char *path, const cJSON *message)
{
    Snapshot *snapshot = g_hash_table_lookup(snapshots->by_path, path);
    if (!snapshot)
        snapshot = add_snapshot(snapshots, path);
    if (!json_bool(message, "append"))
        drop_content(snapshot);
    const char *encoded = json_string(message, "base64");
    if (!encoded)
        return;
    gsize length = 0;
    g_autofree guchar *bytes = g_base64_decode(encoded, &length);
    if (!snapshot->content)
        snapshot->content = g_string_sized_new(length);
    g_string_append_len(snapshot->content, (const char *)bytes, (gssize)length);
}

const GPtrArray *job_snapshots_list(const JobSnapshots *snapshots)
{
    return snapshots->list;
}

gboolean job_snapshots_is_as_read(const JobSnapshots *snapshots, const char *path)
{
    const Stamps *stamps = g_hash_table_lookup(snapshots->stamps, path);
    for (gsize i = 0; stamps && i < G_N_ELEMENTS(stamps->by_aspect); i++) {
        g_autofree char *now = stamps->by_aspect[i] ? disk_stamp_now(path, (Aspect)i) : NULL;
        if (now && strcmp(now, stamps->by_aspect[i]) != 0)
            return FALSE;
    }
    return TRUE;
}
