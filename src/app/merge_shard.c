#include "app/merge_shard.h"

#include <string.h>

#include "base/error.h"

enum {
    FORMAT_VERSION = 1,
    MOST_MISSING_NAMED = 10,
};

/* While reading, both tables are keyed by project and path. */
typedef struct {
    ShardLog *log;
    GHashTable *pending; /* to the GPtrArray of tests whose file has yet to end */
    GHashTable *ended;   /* to its ShardFile in log */
} Reading;

static void file_free(gpointer data)
{
    ShardFile *file = data;
    g_clear_pointer(&file->tests, g_ptr_array_unref);
    g_free(file);
}

void shard_log_free(ShardLog *log)
{
    g_free(log->name);
    g_ptr_array_unref(log->files);
    g_hash_table_unref(log->coverage);
    cJSON_Delete(log->events);
    g_free(log);
}

static char *key_of(const cJSON *event)
{
    const char *project = json_string(event, "project");
    return g_strconcat(project ? project : "", "\n", json_string(event, "file"), NULL);
}

static void take_start(ShardLog *log, const cJSON *event)
{
    const cJSON *shard = json_get(event, "shard");
    log->index = shard ? json_uint(shard, "index") : 1;
    log->total = shard ? json_uint(shard, "total") : 1;
    log->hash = json_string(shard, "hash");
    log->target = json_string(event, "target");
}

static void take_test(Reading *reading, const cJSON *event)
{
    g_autofree char *key = key_of(event);
    GPtrArray *tests = g_hash_table_lookup(reading->pending, key);
    if (!tests) {
        tests = g_ptr_array_new();
        g_hash_table_insert(reading->pending, g_steal_pointer(&key), tests);
    }
    g_ptr_array_add(tests, (gpointer)event);
}

/* A file runs again if it changed meanwhile, and a test is told again if its status did. */
static void take_file(Reading *reading, const cJSON *event)
{
    g_autofree char *key = key_of(event);
    ShardFile *file = g_hash_table_lookup(reading->ended, key);
    if (!file) {
        file = g_memdup2(&(ShardFile){.tests = g_ptr_array_new()}, sizeof *file);
        g_ptr_array_add(reading->log->files, file);
        g_hash_table_insert(reading->ended, g_strdup(key), file);
    }
    file->end = event;
    g_ptr_array_set_size(file->tests, 0);

    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    const GPtrArray *told = g_hash_table_lookup(reading->pending, key);
    for (guint i = 0; told && i < told->len; i++) {
        cJSON *test = told->pdata[i];
        const char *id = json_string(test, "id");
        if (!id || json_uint(test, "run") != json_uint(event, "run"))
            continue;
        if (!g_hash_table_contains(places, id)) {
            g_hash_table_insert(places, (gpointer)id, GUINT_TO_POINTER(file->tests->len));
            g_ptr_array_add(file->tests, NULL);
        }
        file->tests->pdata[GPOINTER_TO_UINT(g_hash_table_lookup(places, id))] = test;
    }
    g_hash_table_remove(reading->pending, key);
}

static void take_event(Reading *reading, const char *kind, const cJSON *event)
{
    ShardLog *log = reading->log;
    gboolean has_file = json_string(event, "file") != NULL;
    if (g_str_equal(kind, "run-start")) {
        take_start(log, event);
        log->idle = NULL;
    } else if (g_str_equal(kind, "test") && has_file) {
        take_test(reading, event);
    } else if (has_file &&
               (g_str_equal(kind, "file") ||
                (g_str_equal(kind, "step") && cJSON_GetArraySize(json_get(event, "errors")) > 0))) {
        take_file(reading, event);
    } else if (g_str_equal(kind, "coverage") && json_string(event, "path")) {
        g_hash_table_insert(log->coverage, (gpointer)json_string(event, "path"), (gpointer)event);
    } else if (g_str_equal(kind, "run-end")) {
        log->compiled += json_uint(event, "compiled");
        log->reused += json_uint(event, "reused");
    } else if (g_str_equal(kind, "idle")) {
        log->idle = event;
    }
}

/* Files that were joined into one would otherwise pass for the last of them. */
static gboolean check_start(const ShardLog *log, const cJSON *event, GError **error)
{
    if (json_uint(event, "version") > FORMAT_VERSION)
        return perch_fail(error, PERCH_ERROR_USAGE,
                          "%s was written by a later perch.\nMerge with that version.", log->name);
    if (log->total > 0 && json_uint(event, "run") == 1)
        return perch_fail(error, PERCH_ERROR_USAGE,
                          "%s holds the events of more than one perch.\n"
                          "Give each shard a file of its own.",
                          log->name);
    return TRUE;
}

ShardLog *shard_log_read(const char *name, GError **error)
{
    g_autofree char *text = NULL;
    gsize length = 0;
    g_autoptr(GError) cause = NULL;
    if (!g_file_get_contents(name, &text, &length, &cause)) {
        perch_fail(error, PERCH_ERROR_USAGE,
                   "%s\nName the files that --reporter events=FILE wrote.", cause->message);
        return NULL;
    }
    g_autoptr(ShardLog) log = g_new(ShardLog, 1);
    *log = (ShardLog){g_strdup(name), .files = g_ptr_array_new_with_free_func(file_free),
                      .coverage = g_hash_table_new(g_str_hash, g_str_equal),
                      .events = cJSON_CreateArray()};
    g_autoptr(GHashTable) pending =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) ended = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (gsize at = 0, size = 0; at < length; at += size + 1) {
        size = strcspn(text + at, "\n");
        cJSON *event = cJSON_ParseWithLength(text + at, size);
        cJSON_AddItemToArray(log->events, event);
        const char *kind =
            g_utf8_validate_len(text + at, size, NULL) ? json_string(event, "event") : NULL;
        if (g_strcmp0(kind, "run-start") == 0 && !check_start(log, event, error))
            return NULL;
        if (kind)
            take_event(&(Reading){log, pending, ended}, kind, event);
    }
    return g_steal_pointer(&log);
}

static guint count_passes(const ShardLog *log)
{
    guint count = 0;
    for (guint i = 0; i < log->files->len; i++) {
        const GPtrArray *tests = ((const ShardFile *)log->files->pdata[i])->tests;
        for (guint j = 0; j < tests->len; j++)
            count += status_parse(json_string(tests->pdata[j], "status")) == STATUS_PASSED;
    }
    return count;
}

static const char *find_flaw(const ShardLog *log, const ShardLog *first)
{
    if (log->index == 0 || log->index > log->total)
        return "holds no run: it is cut short, or not the output of --reporter events";
    if (log->total != first->total || g_strcmp0(log->hash, first->hash) != 0)
        return "is from another run: its test files or its number of shards differ";
    if (!log->idle)
        return "is cut short";
    if (count_passes(log) != json_uint(log->idle, "passed"))
        return "lacks some of the results that it counts";
    return NULL;
}

char *shard_logs_check(const GPtrArray *logs)
{
    g_autoptr(GString) flaws = g_string_new(NULL);
    g_autoptr(GHashTable) by_index = g_hash_table_new(NULL, NULL);
    const ShardLog *first = NULL;
    for (guint i = 0; i < logs->len; i++) {
        const ShardLog *log = logs->pdata[i];
        first = first && first->total > 0 ? first : log;
        const char *flaw = find_flaw(log, first);
        const char *twin = g_hash_table_lookup(by_index, GUINT_TO_POINTER(log->index));
        if (flaw)
            g_string_append_printf(flaws, "%s %s.\n", log->name, flaw);
        else if (twin)
            g_string_append_printf(flaws, "Shard %u/%u is given twice: %s and %s.\n", log->index,
                                   log->total, twin, log->name);
        g_hash_table_insert(by_index, GUINT_TO_POINTER(log->index), log->name);
    }
    for (guint index = 1, named = 0; first && index <= first->total && named < MOST_MISSING_NAMED;
         index++) {
        if (g_hash_table_contains(by_index, GUINT_TO_POINTER(index)))
            continue;
        g_string_append_printf(flaws, "Shard %u/%u is missing.\n", index, first->total);
        named++;
    }
    return flaws->len > 0 ? g_strndup(flaws->str, flaws->len - 1) : NULL;
}
