#include "loop/covering_blanks.h"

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
} Blank;

struct Blanks {
    Loop *loop;
    void (*warn)(const char *text, gpointer data);
    GHashTable *by_path;
    GPtrArray *asked; /* Blank */

    /* While the task runs, these are its own. */
    Task *task;
    char *node;
    cJSON *question, *answer;
    GError *error;
};

static void blank_free(gpointer data)
{
    Blank *blank = data;
    file_coverage_unref(blank->unrun);
    file_coverage_unref(blank->erased);
    g_free(blank->path);
    g_free(blank);
}

Blanks *blanks_new(Loop *loop, void (*warn)(const char *text, gpointer data))
{
    const Blanks blanks = {loop, warn,
                           g_hash_table_new_full(g_str_hash, g_str_equal, NULL, blank_free),
                           g_ptr_array_new()};
    return g_memdup2(&blanks, sizeof blanks);
}

static void end_question(Blanks *blanks)
{
    g_clear_pointer(&blanks->task, task_free);
    g_clear_pointer(&blanks->node, g_free);
    g_clear_pointer(&blanks->question, cJSON_Delete);
    g_clear_pointer(&blanks->answer, cJSON_Delete);
    g_clear_error(&blanks->error);
    g_ptr_array_set_size(blanks->asked, 0);
}

void blanks_free(Blanks *blanks)
{
    end_question(blanks);
    g_ptr_array_unref(blanks->asked);
    g_hash_table_unref(blanks->by_path);
    g_free(blanks);
}

const FileCoverage *blanks_get(Blanks *blanks, const char *path, Hash version)
{
    Blank *blank = g_hash_table_lookup(blanks->by_path, path);
    if (!blank || !hash_equal(blank->version, version)) {
        blank = g_memdup2(&(Blank){g_strdup(path), version}, sizeof *blank);
        g_hash_table_replace(blanks->by_path, blank->path, blank);
    }
    if (!blank->unrun && blanks->asked->len < MOST_IN_QUESTION)
        g_ptr_array_add(blanks->asked, blank);
    const char *mode = blank->erased ? blanks->loop->config->erased_coverage_mode : "zero";
    if (strcmp(mode, "zero") == 0)
        return blank->unrun;
    return strcmp(mode, "full") == 0 ? blank->erased : NULL;
}

static void take_answer(Blanks *blanks, Blank *blank, const cJSON *answer)
{
    const char *problem = blanks->error ? blanks->error->message : json_string(answer, "problem");
    if (problem) {
        g_autofree char *name = loop_show_path(blanks->loop, blank->path);
        g_autofree char *text =
            g_strdup_printf("%s cannot be measured, so it counts as uncovered: %s\n"
                            "Mend it, or leave it out with --coverage-src '!%s'.",
                            name, problem, name);
        blanks->warn(text, blanks->loop);
    }
    if (json_bool(answer, "erased"))
        blank->erased = file_coverage_new_single(blank->path, TRUE);
    else
        blank->unrun = file_coverage_parse(answer, "/", NULL);
    if (!blank->unrun)
        blank->unrun = file_coverage_new_single(blank->path, FALSE);
}

static void ask(gpointer data)
{
    Blanks *blanks = data;
    blanks->answer = ask_bundle(blanks->node, "coverage-instrument.cjs", blanks->question,
                                "Node to measure the files that no test loads", &blanks->error);
}

static void on_answered(gpointer data)
{
    Blanks *blanks = data;
    const cJSON *answers = json_get(blanks->answer, "blanks");
    for (guint i = 0; i < blanks->asked->len; i++)
        take_answer(blanks, blanks->asked->pdata[i], cJSON_GetArrayItem(answers, (int)i));
    end_question(blanks);
    loop_advance(blanks->loop);
}

void blanks_add_cache_dir(const Config *config, cJSON *request)
{
    g_autofree char *dir = g_build_filename(config->cache_dir, "coverage", NULL);
    if (config->emit_cache)
        json_add_string(request, "cacheDir", dir);
}

gboolean blanks_start(Blanks *blanks)
{
    if (blanks->asked->len == 0)
        return FALSE;
    blanks->question = cJSON_CreateObject();
    blanks_add_cache_dir(blanks->loop->config, blanks->question);
    cJSON *paths = cJSON_AddArrayToObject(blanks->question, "unloaded");
    for (guint i = 0; i < blanks->asked->len; i++)
        cJSON_AddItemToArray(paths, cJSON_CreateString(((Blank *)blanks->asked->pdata[i])->path));
    blanks->node = g_strdup(blanks->loop->survey->setting->node->path);
    blanks->task = task_start(ask, on_answered, blanks);
    return TRUE;
}

gboolean blanks_are_busy(const Blanks *blanks)
{
    return blanks->task != NULL;
}
