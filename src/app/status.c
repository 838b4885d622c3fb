/* `perch status`: the watching perch's verdict, printed here. Where no watch can give one that is
 * the caller's, it becomes `perch run`. */

#include <stdio.h>
#include <unistd.h>

#include "app/asking.h"
#include "app/replay.h"
#include "base/error.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "config/load.h"
#include "config/values.h"
#include "control/reply.h"

enum {
    ANSWER_RUN = 1,
    MOST_UNTESTED = 5,
};

static char *const *reporters_of(const Config *config)
{
    static char *const usual[] = {"brief", NULL};
    return *config->reporters ? config->reporters : usual;
}

static int run_instead(const Config *config, const Invocation *invocation, GError **error)
{
    g_auto(GStrv) argv = g_new0(char *, 1);
    strv_take(&argv, os_own_path());
    strv_add_all(&argv, (char *[]){"run", *config->reporters ? NULL : "--reporter=brief", NULL});
    gboolean has_passed_command = FALSE;
    for (char *const *word = invocation->argv; *word; word++) {
        if (has_passed_command || !g_str_equal(*word, "status"))
            strv_take(&argv, g_strdup(*word));
        else
            has_passed_command = TRUE;
    }
    execv(argv[0], argv);
    perch_fail(error, PERCH_ERROR_TOOL, "%s cannot be started.", argv[0]);
    return EXIT_USAGE;
}

static void print_untested(const Config *config, const cJSON *list)
{
    g_autoptr(GString) text = g_string_new("Changed since HEAD, and run by no test:");
    int count = 0;
    JSON_EACH (item, list) {
        if (++count > MOST_UNTESTED)
            continue;
        g_autofree char *name = path_relative(json_string(item, "file"), config->cwd);
        const char *function = json_string(item, "function");
        g_string_append_printf(text, "%s %s", count > 1 ? "," : "", name);
        if (function)
            g_string_append_printf(text, *function ? ":%u `%s`" : ":%u%s", json_uint(item, "line"),
                                   function);
    }
    if (count > MOST_UNTESTED)
        g_string_append_printf(text, " and %d more", count - MOST_UNTESTED);
    g_autofree char *plain = text_line(text->str);
    if (count > 0)
        dprintf(*config->reporters ? STDERR_FILENO : STDOUT_FILENO, "%s\n", plain);
}

static int print_answer(const Config *config, const cJSON *answer, GError **error)
{
    const Verdict verdict = reply_verdict(answer);
    if (verdict.exit_code == EXIT_USAGE) {
        perch_fail(error, PERCH_ERROR_CONFIG, "%s",
                   verdict.note ? verdict.note : json_string(answer, "error"));
        return EXIT_USAGE;
    }
    g_autoptr(Tree) tree = tree_new(config->root, config->cwd);
    reply_fill_tree(answer, tree, ANSWER_RUN);
    const ReportOptions options = {reporters_of(config), config->color, FALSE, config->slow_ms,
                                   config->reporter_options};
    g_autoptr(Report) report = report_new(&options, tree, error);
    if (!report)
        return EXIT_USAGE;
    print_untested(config, json_get(answer, "untested"));
    replay_files(report, tree, ANSWER_RUN,
                 (RunStart){.reason = "status", .target = config->target});
    replay_end(report, tree, ANSWER_RUN,
               (RunEnd){verdict.tally, .fixed = json_uint(answer, "fixed"),
                        .broke = json_uint(answer, "broke")});
    report_handle(report, &(Event){EVENT_IDLE, ANSWER_RUN, .verdict = verdict}, NULL);
    return report_finish(report, &verdict, error) ? (int)verdict.exit_code : EXIT_USAGE;
}

int command_status(Config *config, const Invocation *invocation, GError **error)
{
    g_autoptr(Config) owned = config;
    g_autoptr(cJSON) answer = asking_answer(owned, invocation, owned->again ? "run" : "status");
    return answer ? print_answer(owned, answer, error) : run_instead(owned, invocation, error);
}
