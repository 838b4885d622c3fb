/* `perch explain`: the watching perch's explanation of the first failure, printed here. */

#include <stdio.h>

#include "app/asking.h"
#include "base/error.h"
#include "base/text.h"
#include "base/wait.h"
#include "config/load.h"
#include "control/reply.h"
#include "event/explanation.h"
#include "loop/loop.h"
#include "report/failures.h"

typedef struct {
    Loop *loop;
    cJSON *answer;
    gboolean is_over;
} OwnWatch;

static void on_answer(const Answer *given, gpointer data)
{
    OwnWatch *watch = data;
    watch->answer = cJSON_Duplicate(given->fields, TRUE);
    reply_add_verdict(watch->answer, given->verdict);
    reply_add_files(watch->answer, loop_tree(watch->loop), EXTENT_FAILURES);
    watch->is_over = TRUE;
}

static void on_finished(const Verdict *verdict, gpointer data)
{
    OwnWatch *watch = data;
    watch->answer = cJSON_CreateObject();
    reply_add_verdict(watch->answer, verdict);
    watch->is_over = TRUE;
}

static void ignore_event(const Event *event, gpointer data)
{
}

static gboolean is_over(gpointer watch)
{
    return ((const OwnWatch *)watch)->is_over;
}

/* Watches for just as long as the answer takes. */
static cJSON *answer_here(const Invocation *invocation, GError **error)
{
    Config *config = config_load(invocation->argv, error);
    if (!config)
        return NULL;
    OwnWatch watch = {0};
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(TestId));
    g_autofree char *cwd = g_strdup(config->cwd);
    g_auto(GStrv) patterns = g_strdupv(config->patterns);
    const Inquiry inquiry = {EFFORT_UPDATE, .explains = TRUE,    .patterns = patterns, .ids = ids,
                             .cwd = cwd,    .answer = on_answer, .data = &watch};
    watch.loop = loop_new(config, &(LoopOptions){invocation->argv, .watching = TRUE,
                                                 .started_us = invocation->started_us,
                                                 .on_event = ignore_event,
                                                 .on_finished = on_finished, .data = &watch});
    loop_ask(watch.loop, &inquiry);
    wait_until(is_over, &watch, NULL);
    loop_free(watch.loop);
    return watch.answer;
}

static void print_subject(const Config *config, const cJSON *answer, const cJSON *explanation)
{
    g_autoptr(Tree) tree = tree_new(config->root, config->cwd);
    reply_fill_tree(answer, tree, 1);
    const Node *test = tree_find(tree, test_id_parse(json_string(explanation, "id")));
    g_autofree char *title = text_line(json_string(explanation, "title"));
    printf("%s %s\n", test ? "✗" : "✔", title);
    const GPtrArray *failures = test ? test->result.failures : NULL;
    if (!failures)
        return;
    const Failure *failure = failures->pdata[failures->len - 1];
    g_autofree char *place = tree_place_text(tree, failure_place(failure, test));
    g_autofree char *headline = failure_headline(failure);
    g_autofree char *line = g_strconcat(place, ": ", g_strdelimit(headline, "\n", '\0'), NULL);
    g_autofree char *plain = text_line(line);
    printf("%s\n", plain);
}

int command_explain(Config *config, const Invocation *invocation, GError **error)
{
    g_autoptr(Config) owned = config;
    g_autoptr(cJSON) answer = asking_answer(owned, invocation, "explain");
    if (!answer && !(answer = answer_here(invocation, error)))
        return EXIT_USAGE;
    const Verdict verdict = reply_verdict(answer);
    const cJSON *explanation = json_get(answer, "explanation");
    if (!explanation && verdict.exit_code != EXIT_GREEN) {
        const char *why = json_string(answer, json_get(answer, "error") ? "error" : "unexplained");
        perch_fail(error, PERCH_ERROR_USAGE, "%s", verdict.note ? verdict.note : why);
    } else if (!explanation) {
        puts(json_string(answer, "unexplained"));
    } else {
        g_autofree char *text = explanation_text(explanation, owned->cwd);
        print_subject(owned, answer, explanation);
        (void)fputs(text, stdout);
    }
    if (explanation && verdict.tally.failed > 1)
        printf("\nThat is the first of %u failures. Give FILE:LINE to explain another.\n",
               verdict.tally.failed);
    return (int)verdict.exit_code;
}
