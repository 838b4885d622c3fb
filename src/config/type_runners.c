/* The `runners` setting: commands that run test files. */
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "config/option_types.h"
#include "config/option_value.h"
#include "config/runners.h"
#include "config/values.h"

#define EXAMPLE "{\"shell\": {\"files\": \"test/*.sh\", \"command\": \"sh {file}\"}}"

static void runner_free(gpointer data)
{
    CustomRunner *runner = data;
    g_free(runner->name);
    g_ptr_array_unref(runner->files);
    g_ptr_array_unref(runner->triggers);
    g_strfreev(runner->argv);
    g_free(runner->dir);
    g_free(runner);
}

static void init_runners(gpointer field)
{
    *(GPtrArray **)field = g_ptr_array_new_with_free_func(runner_free);
}

static gboolean runner_is_named(gconstpointer runner, gconstpointer name)
{
    return g_str_equal(((const CustomRunner *)runner)->name, name);
}

/* The file's name reaches the shell in a variable, so that nothing in it is read as code. */
static gboolean add_shell_command(gpointer argv, const char *text, const char *dir, GError **error)
{
    static const char *const placeholders[] = {"\"{file}\"", "'{file}'", "{file}"};
    GString *script = g_string_new(text);
    for (gsize i = 0; i < G_N_ELEMENTS(placeholders); i++)
        g_string_replace(script, placeholders[i], "\"$PERCH_FILE\"", 0);
    strv_take(argv, g_strdup("sh"));
    strv_take(argv, g_strdup("-c"));
    strv_take(argv, g_string_free(script, FALSE));
    return TRUE;
}

static gboolean read_protocol(CustomRunner *runner, const OptionValue *given, GError **error)
{
    const char *name = cJSON_GetStringValue(given->value);
    runner->speaks_tap = g_strcmp0(name, "tap") == 0;
    return runner->speaks_tap || g_strcmp0(name, "perch") == 0 ||
           option_value_fail(given, given->value, error,
                             "perch does not know this protocol\nWrite \"tap\" or \"perch\".");
}

static gboolean read_member(CustomRunner *runner, const OptionValue *given, const cJSON *member,
                            GError **error)
{
    static const char *const names[] = {"files", "command", "protocol", "triggers", "cwd", NULL};

    OptionValue part = *given;
    part.value = member;
    if (g_str_equal(member->string, "files"))
        return type_patterns.apply((gpointer)&runner->files, &part, error);
    if (g_str_equal(member->string, "triggers"))
        return type_patterns.apply((gpointer)&runner->triggers, &part, error);
    if (g_str_equal(member->string, "cwd"))
        return type_path.apply((gpointer)&runner->dir, &part, error);
    if (g_str_equal(member->string, "protocol"))
        return read_protocol(runner, &part, error);
    if (g_str_equal(member->string, "command"))
        return option_value_each_text(given, member,
                                      cJSON_IsString(member) ? add_shell_command : field_add_text,
                                      (gpointer)&runner->argv, error);
    return option_value_fail(given, member, error, "a runner has no \"%s\"\nDid you mean \"%s\"?",
                             member->string, text_nearest(member->string, names));
}

static gboolean add_runner(gpointer field, const OptionValue *given, const cJSON *entry,
                           GError **error)
{
    GPtrArray *runners = *(GPtrArray **)field;
    if (tool_for_runner(entry->string) != TOOL_COMMAND)
        return option_value_fail(given, entry, error,
                                 "\"%s\" is one of perch's own runners\nChoose another name.",
                                 entry->string);
    guint index = 0;
    if (g_ptr_array_find_with_equal_func(runners, entry->string, runner_is_named, &index))
        g_ptr_array_remove_index(runners, index);
    CustomRunner *runner = g_new(CustomRunner, 1);
    *runner = (CustomRunner){g_strdup(entry->string), pattern_list_new(),   pattern_list_new(),
                             g_new0(char *, 1),       g_strdup(given->dir), .speaks_tap = TRUE};
    g_ptr_array_add(runners, runner);

    const cJSON *members = cJSON_IsObject(entry) ? entry : NULL;
    JSON_EACH (member, members) {
        if (!read_member(runner, given, member, error))
            return FALSE;
    }
    return (runner->files->len > 0 && *runner->argv) ||
           option_value_fail(given, entry, error,
                             "the runner \"%s\" needs files and a command\nWrite it like " EXAMPLE
                             ".",
                             runner->name);
}

static gboolean apply_runners(gpointer field, const OptionValue *given, GError **error)
{
    return field_each_entry(field, given, add_runner, EXAMPLE, error);
}

const OptionType type_runners = {apply_runners, init_runners, field_clear_array};

static Glob *covering(const Pattern *pattern)
{
    return glob_new_covering(pattern->text, pattern->base, NULL);
}

static void add_triggers(Config *config, const CustomRunner *runner)
{
    for (guint i = 0; i < runner->triggers->len; i++) {
        Trigger *trigger = g_new(Trigger, 1);
        *trigger = (Trigger){covering(runner->triggers->pdata[i]), glob_list_new()};
        for (guint j = 0; j < runner->files->len; j++)
            g_ptr_array_add(trigger->tests, covering(runner->files->pdata[j]));
        g_ptr_array_add(config->triggers, trigger);
    }
}

gboolean runners_finish(Config *config, GError **error)
{
    g_auto(GStrv) names = g_new0(char *, 1);
    for (Tool tool = TOOL_MOCHA; tool < TOOL_COMMAND; tool++)
        strv_take(&names, g_strdup(tool_runner(tool)->name));
    for (guint i = 0; i < config->runners->len; i++) {
        const CustomRunner *runner = config->runners->pdata[i];
        strv_take(&names, g_strdup(runner->name));
        add_triggers(config, runner);
    }
    if (!config->runner || g_strv_contains((const char *const *)names, config->runner))
        return TRUE;
    g_autofree char *all = g_strjoinv(", ", names);
    return perch_fail(error, PERCH_ERROR_USAGE,
                      "%s: unknown runner \"%.80s\"\nDid you mean \"%s\"? The runners are: %s.",
                      config_origin(config, "runner"), config->runner,
                      text_nearest(config->runner, (const char *const *)names), all);
}
