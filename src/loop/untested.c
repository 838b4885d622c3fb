#include "loop/untested.h"

#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "git/hunks.h"
#include "loop/forecast.h"
#include "program/compare.h"
#include "program/inputs.h"
#include "store/texts.h"

enum {
    MOST_FILES = 200 /* more are no edit, but a merge or a generator's work */
};

GArray *uncommitted_hunks(Git *git, const char *path)
{
    g_autofree char *now = repo_ignores(git, path, FALSE) ? NULL : texts_read_file(path);
    g_autofree char *old = now ? repo_head_text(git, path, TEXT_MOST_BYTES) : NULL;
    return now ? hunks_between(old ? old : "", now) : NULL;
}

typedef enum {
    USE_NONE,
    USE_RECORDED,
    USE_UNSEEN,
} Use;

static Use add_functions(const UntestedSources *sources, const TrackedFile *file, const char *path,
                         GArray *functions)
{
    if (!tracked_file_has_tests(file))
        return file->settings->kind == PART_RUNNER ? USE_UNSEEN : USE_NONE;
    if (!program_has_baseline(file->program) || program_gap(file->program))
        return USE_UNSEEN;
    const Usage *usage = impact_usage(sources->impact, tracked_file_key(file));
    const ModuleUse *use = usage && !usage->is_opaque ? usage_find(usage, path) : NULL;
    if (use)
        return impact_add_functions(sources->impact, use, functions) ? USE_RECORDED : USE_UNSEEN;
    Aspect aspect = ASPECT_MODULE;
    return !program_load(file->program) || program_depends_on(file->program, path, NULL, &aspect)
               ? USE_UNSEEN
               : USE_NONE;
}

static gboolean touches(const GArray *hunks, const Function *function)
{
    for (guint i = 0; i < hunks->len; i++) {
        const Hunk *hunk = &g_array_index(hunks, Hunk, i);
        if (hunk->new_start < function->last_line &&
            hunk->new_start + hunk->new_count >= function->start.line)
            return TRUE;
    }
    return FALSE;
}

/* Nothing says where its functions are, and it may as well be a script or a file of types. */
static gboolean looks_like_code(const char *path)
{
    g_autofree char *text = strstr(path, "/src/") ? texts_read_file(path) : NULL;
    return text && g_regex_match_simple("^export (default )?(async )?(function|class)\\b", text,
                                        G_REGEX_MULTILINE, 0);
}

static cJSON *add_item(cJSON *list, const char *path)
{
    cJSON *item = cJSON_CreateObject();
    json_add_string(item, "file", path);
    cJSON_AddItemToArray(list, item);
    return item;
}

static void add_file(cJSON *list, const UntestedSources *sources, const GPtrArray *files,
                     const char *path)
{
    g_autoptr(GArray) hunks =
        compile_is_script(path) ? uncommitted_hunks(sources->git, path) : NULL;
    if (!hunks || hunks->len == 0)
        return;
    g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(Function));
    Use use = USE_NONE;
    for (guint i = 0; i < files->len && use != USE_UNSEEN; i++) {
        Use own = add_functions(sources, files->pdata[i], path, functions);
        use = MAX(use, own);
    }
    if (use == USE_NONE && looks_like_code(path))
        add_item(list, path);
    for (guint i = 0; use == USE_RECORDED && i < functions->len; i++) {
        const Function *function = &g_array_index(functions, Function, i);
        if (function->has_run || !touches(hunks, function))
            continue;
        cJSON *item = add_item(list, path);
        cJSON_AddNumberToObject(item, "line", function->start.line);
        json_add_string(item, "function", function->name);
    }
}

cJSON *untested_list(const UntestedSources *sources)
{
    cJSON *list = cJSON_CreateArray();
    guint count = 0;
    g_autofree gpointer *paths = g_hash_table_get_keys_as_array(sources->uncommitted, &count);
    qsort(paths, count, sizeof *paths, path_compare);
    g_autoptr(GPtrArray) files = files_list_unordered(sources->files);
    for (guint i = 0; count <= MOST_FILES && i < count; i++)
        add_file(list, sources, files, paths[i]);
    return list;
}
