#include "app/serving.h"

#include "config/flags.h"
#include "config/values.h"

static gboolean bears_on_results(const Option *option)
{
    static const char *const groups[] = {"Coverage", "Output", "General", NULL};
    static const char *const names[] = {"show-files", "changed", "related", "start", "scope",
                                        "failed",     "resume",  "jobs",    "slow",  "bail",
                                        "fork",       "prepare", "cached",  "again", NULL};
    return g_str_equal(option->name, "config") ||
           (!g_strv_contains(groups, option_group_title(option)) &&
            !g_strv_contains(names, option->name));
}

GStrv serving_flags(char *const *argv, gboolean with_patterns)
{
    g_autoptr(Flags) flags = flags_parse(argv, NULL);
    GStrv words = g_new0(char *, 1);
    for (guint i = 0; i < flags->settings->len; i++) {
        const OptionValue *given = &g_array_index(flags->settings, OptionValue, i);
        if (bears_on_results(given->option))
            strv_take(&words, flags_spell(given));
    }
    if (with_patterns)
        strv_add_all(&words, (char **)flags->operands->pdata);
    return words;
}

static void ask(const Inquiry *inquiry, gpointer loop)
{
    loop_ask(loop, inquiry);
}

static void withdraw(const Inquiry *inquiry, gpointer loop)
{
    loop_withdraw(loop, inquiry);
}

static GArray *list_callers(const char *place, gpointer loop, GError **error)
{
    return loop_list_callers(loop, place, error);
}

static void stop(gpointer loop)
{
    loop_command(loop, &(Command){COMMAND_FINISH}, NULL);
}

Server *serving_start(Loop *loop, char *const *argv)
{
    const Config *config = loop_config(loop);
    g_auto(GStrv) flags = serving_flags(argv, TRUE);
    g_autofree char *folder = control_folder(config->cwd, config->root);
    if (!g_str_equal(folder, config->cwd)) /* it has only the tests of that folder */
        strv_take(&flags, g_strdup(config->cwd));
    g_autofree char *settings = g_strjoinv(" ", flags);
    g_autofree char *address = control_address(config->cwd, config->root);
    if (config->background)
        loop_command(loop, &(Command){COMMAND_SET_AUTO_RERUN, .on = FALSE}, NULL);
    return server_new(&(ServerOptions){address, settings, config->background, ask, withdraw,
                                       list_callers, stop, loop},
                      loop_tree(loop));
}
