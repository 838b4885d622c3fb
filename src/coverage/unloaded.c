#include "coverage/unloaded.h"

#include <string.h>

#include "base/ask.h"
#include "base/task.h"

/* perch cannot finish until the question under way has its answer. */
enum {
    MOST_IN_QUESTION = 100
};

typedef struct {
    char *path;
    Hash version;
    FileCoverage *unrun;  /* NULL until it is known */
    FileCoverage *erased; /* for a file of types alone: as if it had run */
} Outline;

struct Unloaded {
    UnloadedHooks hooks;
    GHashTable *by_path;
    GPtrArray *asked; /* Outline */

    /* While the task runs, these are its own. */
    Task *task;
    char *node;
    cJSON *question, *answer;
    GError *error;
};

static void outline_free(gpointer data)
{
    Outline *outline = data;
    file_coverage_unref(outline->unrun);
    file_coverage_unref(outline->erased);
    g_free(outline->path);
    g_free(outline);
}

Unloaded *unloaded_new(const UnloadedHooks *hooks)
{
    const Unloaded unloaded = {*hooks,
                               g_hash_table_new_full(g_str_hash, g_str_equal, NULL, outline_free),
                               g_ptr_array_new()};
    return g_memdup2(&unloaded, sizeof unloaded);
}

static void end_question(Unloaded *unloaded)
{
    g_clear_pointer(&unloaded->task, task_free);
    g_clear_pointer(&unloaded->node, g_free);
    g_clear_pointer(&unloaded->question, cJSON_Delete);
    g_clear_pointer(&unloaded->answer, cJSON_Delete);
    g_clear_error(&unloaded->error);
    g_ptr_array_set_size(unloaded->asked, 0);
}

void unloaded_free(Unloaded *unloaded)
{
    end_question(unloaded);
    g_ptr_array_unref(unloaded->asked);
    g_hash_table_unref(unloaded->by_path);
    g_free(unloaded);
}

const FileCoverage *unloaded_get(Unloaded *unloaded, const char *path, Hash version,
                                 const char *erased_mode)
{
    Outline *outline = g_hash_table_lookup(unloaded->by_path, path);
    if (!outline || !hash_equal(outline->version, version)) {
        outline = g_memdup2(&(Outline){g_strdup(path), version}, sizeof *outline);
        g_hash_table_replace(unloaded->by_path, outline->path, outline);
    }
    if (!outline->unrun && unloaded->asked->len < MOST_IN_QUESTION)
        g_ptr_array_add(unloaded->asked, outline);
    const char *mode = outline->erased ? erased_mode : "zero";
    if (strcmp(mode, "zero") == 0)
        return outline->unrun;
    return strcmp(mode, "full") == 0 ? outline->erased : NULL;
}

static void take_answer(Unloaded *unloaded, Outline *outline, const cJSON *answer)
{
    const char *problem =
        unloaded->error ? unloaded->error->message : json_string(answer, "problem");
    if (problem)
        unloaded->hooks.unmeasurable(outline->path, problem, unloaded->hooks.data);
    if (json_bool(answer, "erased")) {
        outline->erased = file_coverage_new_erased(outline->path, "full");
        outline->unrun = file_coverage_new_erased(outline->path, "zero");
    } else {
        outline->unrun = file_coverage_parse(answer, "/", NULL);
    }
    if (!outline->unrun)
        outline->unrun = file_coverage_new_single(outline->path, FALSE);
}

static void ask(gpointer data)
{
    Unloaded *unloaded = data;
    unloaded->answer = ask_bundle(unloaded->node, "coverage-instrument.cjs", unloaded->question,
                                  "Node to measure the files that no test loads", &unloaded->error);
}

static void on_answered(gpointer data)
{
    Unloaded *unloaded = data;
    const cJSON *answers = json_get(unloaded->answer, "blanks");
    for (guint i = 0; i < unloaded->asked->len; i++)
        take_answer(unloaded, unloaded->asked->pdata[i], cJSON_GetArrayItem(answers, (int)i));
    end_question(unloaded);
    unloaded->hooks.answered(unloaded->hooks.data);
}

gboolean unloaded_ask(Unloaded *unloaded, const char *node, const char *cache_dir)
{
    if (unloaded->asked->len == 0)
        return FALSE;
    unloaded->question = cJSON_CreateObject();
    json_add_string(unloaded->question, "cacheDir", cache_dir);
    cJSON *paths = cJSON_AddArrayToObject(unloaded->question, "unloaded");
    for (guint i = 0; i < unloaded->asked->len; i++)
        cJSON_AddItemToArray(paths,
                             cJSON_CreateString(((Outline *)unloaded->asked->pdata[i])->path));
    unloaded->node = g_strdup(node);
    unloaded->task = task_start(ask, on_answered, unloaded);
    return TRUE;
}

gboolean unloaded_is_busy(const Unloaded *unloaded)
{
    return unloaded->task != NULL;
}
