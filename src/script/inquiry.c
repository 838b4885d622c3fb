#include "script/inquiry.h"

#include <string.h>
#include <unistd.h>

#include "base/ask.h"
#include "base/os.h"
#include "base/path.h"
#include "config/environment.h"
#include "script/helper.h"
#include "script/shell.h"

#define SEPARATOR "\037"

enum {
    DEADLINE_S = 60
};

/* Returns what it printed, or NULL if it failed. */
static char *run_shell(const char *command, const char *dir, char *const *env, const char *what)
{
    const Question question = {(char *[]){"/bin/sh", "-c", (char *)command, NULL}, dir, env,
                               .what = what, .deadline_s = DEADLINE_S};
    g_auto(Answer) answer = {0};
    return ask_program(&question, &answer, NULL) && answer.code == 0 ? g_steal_pointer(&answer.out)
                                                                     : NULL;
}

/* A command's words are expanded before its own variables are set. */
GStrv inquiry_expand(char *const *words, const char *dir, char *const *changes)
{
    g_autoptr(GString) assignments = g_string_new(NULL), values = g_string_new(NULL);
    for (; *words && shell_word_assigns(*words); words++) {
        int length = (int)strcspn(*words, "=");
        g_string_append_printf(assignments, "%s; ", *words);
        g_string_append_printf(values, "\"%.*s=$%.*s\" ", length, *words, length, *words);
    }
    g_autofree char *rest = g_strjoinv(" ", (char **)words);
    g_autofree char *command = g_strdup_printf("set -- %s; %sprintf '%%s" SEPARATOR "' %s\"$@\"",
                                               rest, assignments->str, values->str);
    g_auto(GStrv) env = environment_for(dir, changes);
    g_autofree char *printed = run_shell(command, dir, env, "the shell to read the test script");
    if (!printed || !*printed)
        return NULL;
    printed[strlen(printed) - 1] = '\0';
    return g_strsplit(printed, SEPARATOR, -1);
}

/* Each helper has written its report and gone, so they are all waiting, in their order. */
static GPtrArray *collect_reports(int listener)
{
    GPtrArray *reports = report_list_new();
    for (int connection; (connection = os_accept(listener)) >= 0; close(connection)) {
        g_autoptr(GString) bytes = g_string_new(NULL);
        report_receive(connection, bytes);
        Report *report = report_parse(bytes->str, bytes->len);
        if (report)
            g_ptr_array_add(reports, report);
    }
    return reports;
}

GPtrArray *inquiry_list_scripts(char *const *words, const char *dir, char *const *changes)
{
    g_autofree char *address = NULL, *helper = path_of_libexec(HELPER_NAME);
    int listener = report_listen(&address, NULL);
    if (listener < 0)
        return NULL;
    const char *const settings[][2] = {
        {HELPER_ADDRESS_VARIABLE, address},
        {"npm_config_script_shell", helper},
        {"pnpm_config_script_shell", helper},
        {"npm_config_shell_emulator", "false"},
        {"pnpm_config_shell_emulator", "false"},
        {"npm_config_update_notifier", "false"},
        {"pnpm_config_verify_deps_before_run", "false"},
        {"npm_config_verify_deps_before_run", "false"},
    };
    g_auto(GStrv) env = environment_for(dir, changes);
    for (gsize i = 0; i < G_N_ELEMENTS(settings); i++)
        env = g_environ_setenv(env, settings[i][0], settings[i][1], TRUE);
    g_autofree char *command = shell_join(words);
    g_autofree char *what = g_strconcat(*words, " to name its scripts", NULL);
    g_autofree char *printed = run_shell(command, dir, env, what);
    GPtrArray *reports = printed ? collect_reports(listener) : NULL;
    close(listener);
    return reports;
}
