/* The input is what a kept runner sends, line by line. A line of "!" and a letter stands for what
 * perch or the process does meanwhile. */

#include <string.h>

#include "exec/kept_runner.h"
#include "exec/protocol.h"
#include "fake_child.h"
#include "project/foreign.h"
#include "support.h"

typedef struct {
    KeptRunner *kept;
    FileList *list;
    gboolean is_listing;
    Link *link;
    guint jobs, version;
} Scene;

static void on_log(const char *text, gpointer data)
{
    fuzz_check_text(text);
}

static void on_message(const cJSON *message, gpointer data)
{
    g_assert_nonnull(json_string(message, "type"));
}

static void on_ended(const LinkEnd *end, gpointer data)
{
    fuzz_check_text(end->how);
}

static void on_listed(const cJSON *listed, Hash sources, gpointer data)
{
    Scene *scene = data;
    g_assert_true(scene->is_listing);
    scene->is_listing = FALSE;
    file_list_take(scene->list, listed);
    const RunnerSettings *failure = file_list_failure(scene->list);
    fuzz_check_text(failure ? failure->refusal : NULL);
    g_assert_true(!failure || g_hash_table_size(file_list_files(scene->list)) == 0);
}

static void configure(Scene *scene)
{
    char *argv[] = {(char[]){"node"}, NULL};
    g_autoptr(cJSON) start = protocol_message("start");
    kept_runner_configure(scene->kept, &(ChildSpec){argv, fuzz_dir(), argv + 1}, start,
                          (Hash){++scene->version});
}

static void drop_job(Scene *scene)
{
    if (scene->link)
        scene->link->kind->free(scene->link);
    scene->link = NULL;
}

/* Jobs are named 1, 2 and so on. */
static void start_job(Scene *scene)
{
    static const LinkHooks hooks = {on_message, on_log, on_ended};
    drop_job(scene);
    g_autoptr(cJSON) open = protocol_message("open");
    scene->link = kept_runner_open_link(scene->kept, open, NULL);
    if (!scene->link)
        return;
    scene->link->hooks = &hooks;
    g_autoptr(cJSON) run = protocol_message("run");
    g_autofree char *name = g_strdup_printf("%u", ++scene->jobs);
    json_add_string(run, "job", name);
    scene->link->kind->send(scene->link, run);
}

static void act(Scene *scene, char letter)
{
    if (letter == 'l' && !scene->is_listing) {
        scene->is_listing = TRUE;
        kept_runner_list(scene->kept, on_listed, scene);
    } else if (letter == 'r') {
        start_job(scene);
    } else if (letter == 'k') {
        drop_job(scene);
    } else if (letter == 'e' || letter == 'n') {
        kept_runner_end_run(scene->kept, letter == 'n');
    } else if (letter == 'c') {
        configure(scene);
    } else if (letter == '0' || letter == '1') {
        fake_child_exit(letter - '0');
    }
}

int LLVMFuzzerTestOneInput(const guint8 *data, gsize size)
{
    g_autoptr(RunnerSettings) settings = runner_settings_new();
    settings->runner = g_strdup("vitest");
    settings->dir = g_strdup(fuzz_dir());
    Scene scene = {kept_runner_new("vitest", &(RunnerHooks){on_log, on_message}, NULL, NULL),
                   file_list_new(settings)};
    configure(&scene);

    for (const guint8 *line = data, *end = data + size; line < end;) {
        const guint8 *newline = memchr(line, '\n', (gsize)(end - line));
        gsize length = (gsize)((newline ? newline + 1 : end) - line);
        if (length > 1 && line[0] == '!')
            act(&scene, (char)line[1]);
        else
            fake_child_say(line, length);
        line += length;
    }

    drop_job(&scene);
    kept_runner_free(scene.kept);
    fake_child_exit(0);
    file_list_free(scene.list);
    return 0;
}
