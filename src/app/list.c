/* `perch list`: loads each test file, runs none of its tests, and prints what it declared. */

#include <stdio.h>

#include "app/commands.h"
#include "base/error.h"
#include "base/text.h"
#include "base/wait.h"
#include "loop/loop.h"
#include "tree/node_json.h"
#include "tree/scope.h"

typedef struct {
    const Tree *tree;
    cJSON *json; /* NULL for text */
    guint errors;
    gboolean finished;
    char *refusal, *note;
} Catalogue;

static void on_event(const Event *event, gpointer data)
{
    if (event->kind == EVENT_WAIT ? !event->text
                                  : event->kind != EVENT_LOG || event->level == LOG_DETAIL)
        return;
    g_autofree char *text = text_plain(event->text);
    (void)fprintf(stderr, "perch: %s\n", text);
}

static void on_finished(const Verdict *verdict, gpointer data)
{
    Catalogue *catalogue = data;
    catalogue->finished = TRUE;
    if (verdict->exit_code == EXIT_USAGE)
        catalogue->refusal = g_strdup(verdict->note);
    else if (verdict->exit_code == EXIT_RED)
        catalogue->note = g_strdup(verdict->note);
}

static gboolean has_finished(gpointer catalogue)
{
    return ((const Catalogue *)catalogue)->finished;
}

static void add_json(Catalogue *catalogue, const Node *node)
{
    cJSON *entry = cJSON_CreateObject();
    node_json_add(entry, catalogue->tree, node,
                  FIELD_ID | FIELD_KIND | FIELD_PATH | FIELD_LINE | FIELD_PROJECT | FIELD_RUNNER);
    cJSON_AddItemToArray(catalogue->json, entry);
}

static void print_line(const Node *node)
{
    g_autoptr(GPtrArray) titles = node_titles(node);
    g_autofree char *title = text_line(node->title);
    printf("%s  %*s%s\n", test_id_text(node->id).text, 2 * (int)titles->len, "", title);
}

static void print_error(const Node *node)
{
    const Failure *failure = node->result.failures->pdata[0];
    g_autofree char *file = text_line(node_file(node)->title);
    g_autofree char *message = text_plain(failure->message);
    (void)fprintf(stderr, "perch: %s: %s\n", file, message);
}

static gboolean add_node(Node *node, gpointer data)
{
    Catalogue *catalogue = data;
    if (!node_is_shown(node) || !scope_reaches(catalogue->tree, node) ||
        (node->file && node->file->in_every_scope))
        return FALSE;
    if (node->kind == NODE_ERROR) {
        catalogue->errors++;
        print_error(node);
    } else if (node->kind >= NODE_FILE) {
        if (catalogue->json)
            add_json(catalogue, node);
        else
            print_line(node);
    }
    return TRUE;
}

static int print_catalogue(Catalogue *catalogue, gboolean as_json)
{
    g_autoptr(cJSON) json = catalogue->json = as_json ? cJSON_CreateArray() : NULL;
    node_walk(tree_root(catalogue->tree), add_node, catalogue);
    g_autofree char *text = json ? json_print(json) : NULL;
    if (text)
        puts(text);
    if (catalogue->note)
        on_event(&(Event){EVENT_LOG, .text = catalogue->note, .level = LOG_WARNING}, NULL);
    return catalogue->errors > 0 || catalogue->note ? EXIT_RED : EXIT_GREEN;
}

int command_list(Config *config, const Invocation *invocation, GError **error)
{
    Catalogue catalogue = {0};
    gboolean as_json = config->json;
    Loop *loop = loop_new(config, &(LoopOptions){.argv = invocation->argv,
                                                 .only_lists = TRUE,
                                                 .started_us = invocation->started_us,
                                                 .on_event = on_event,
                                                 .on_finished = on_finished,
                                                 .data = &catalogue});
    catalogue.tree = loop_tree(loop);
    wait_until(has_finished, &catalogue, NULL);
    int code = EXIT_USAGE;
    if (catalogue.refusal)
        perch_fail(error, PERCH_ERROR_CONFIG, "%s", catalogue.refusal);
    else
        code = print_catalogue(&catalogue, as_json);
    loop_free(loop);
    g_free(catalogue.refusal);
    g_free(catalogue.note);
    return code;
}
