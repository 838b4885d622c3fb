#include "report/probara.h"

#include <string.h>

#include "base/child.h"
#include "base/json_lines.h"
#include "base/path.h"
#include "base/wait.h"
#include "report/probara_results.h"

struct Probara {
    ProbaraHooks hooks;
    GRegex *ids;
    Child *child;      /* NULL once it has ended */
    GString *received; /* the start of a line */
    gboolean owes_cases, is_finishing;
};

static void answer(Probara *probara, const cJSON *cases)
{
    if (probara->owes_cases)
        probara->hooks.on_cases(cases, probara->hooks.data);
    probara->owes_cases = FALSE;
}

static void take_message(const cJSON *message, gpointer data)
{
    Probara *probara = data;
    const char *type = json_string(message, "type"), *text = json_string(message, "text");
    if (g_strcmp0(type, "cases") == 0)
        answer(probara, json_get(message, "cases"));
    else if (text)
        probara->hooks.say(g_strcmp0(type, "warning") == 0 ? LOG_WARNING : LOG_NOTICE, text,
                           probara->hooks.data);
}

static void on_received(const char *bytes, gsize length, gpointer data)
{
    json_lines_feed(((Probara *)data)->received, bytes, length, take_message, data);
}

/* Only the client's own messages have been cleared of the token. */
static void ignore_output(const char *bytes, gsize length, gpointer data)
{
}

static void give_up(Probara *probara, const char *why)
{
    g_autofree char *text =
        g_strdup_printf("Nothing more is read from Probara or sent to it: its client %s", why);
    probara->hooks.say(LOG_WARNING, text, probara->hooks.data);
    answer(probara, NULL);
}

static void on_exited(int code, gpointer data)
{
    Probara *probara = data;
    g_clear_pointer(&probara->child, child_free);
    g_autofree char *how = child_describe_exit(code);
    if (code != 0 || !probara->is_finishing)
        give_up(probara, how);
}

/* Takes value, which may be NULL. */
static void tell(Probara *probara, const char *type, cJSON *value)
{
    g_autoptr(cJSON) message = cJSON_CreateObject();
    json_add_string(message, "type", type);
    cJSON_AddItemToObject(message, "value", value);
    g_autofree char *text = json_print(message), *line = g_strconcat(text, "\n", NULL);
    if (probara->child)
        child_send(probara->child, line, strlen(line));
}

Probara *probara_new(const ProbaraSettings *settings, const ProbaraHooks *hooks)
{
    static const ChildHooks child_hooks = {on_received, ignore_output, on_exited};
    static char script[] = "require(process.argv[1]).serve()";
    Probara *probara = g_new(Probara, 1);
    *probara = (Probara){*hooks, case_id_pattern((char *[]){settings->project, NULL}), NULL,
                         g_string_new(NULL)};

    g_autofree char *node = g_find_program_in_path("node");
    g_autofree char *bundle = path_of_libexec("probara.cjs");
    g_auto(GStrv) env = g_environ_unsetenv(g_get_environ(), "NODE_OPTIONS");
    const ChildSpec spec = {(char *[]){node, "--eval", script, bundle, NULL}, ".", env, TRUE};
    probara->child = node ? child_start(&spec, &child_hooks, probara, NULL) : NULL;
    if (!probara->child)
        give_up(probara, "could not be started");
    tell(probara, "start", cJSON_Duplicate(settings->client, TRUE));
    return probara;
}

void probara_free(Probara *probara)
{
    g_clear_pointer(&probara->child, child_free);
    g_regex_unref(probara->ids);
    g_string_free(probara->received, TRUE);
    g_free(probara);
}

void probara_ask_cases(Probara *probara)
{
    probara->owes_cases = TRUE;
    tell(probara, "cases", NULL);
    if (!probara->child)
        answer(probara, NULL);
}

void probara_add_file(Probara *probara, const Node *file, CaseStyle style)
{
    style.ids = probara->ids;
    tell(probara, "results", probara_results_of(file, &style));
}

void probara_flush(Probara *probara)
{
    tell(probara, "flush", NULL);
}

static gboolean has_ended(gpointer probara)
{
    return ((const Probara *)probara)->child == NULL;
}

/* The client limits the time and the tries of each request, so this needs no deadline. */
void probara_finish(Probara *probara, gboolean is_complete)
{
    probara->is_finishing = TRUE;
    probara->owes_cases = FALSE;
    tell(probara, "finish", cJSON_CreateBool(is_complete));
    wait_until(has_ended, probara, "Probara to take the results");
}
