#include "project/own_call.h"

#include "base/json_file.h"
#include "config/flags.h"
#include "config/values.h"
#include "script/reader.h"

/* The words after the program's name, or NULL. A script that has started perch has given its own.
 */
static GStrv find_words(const Config *config)
{
    g_autofree char *path = g_build_filename(config->cwd, "package.json", NULL);
    const char *launcher = g_getenv("npm_lifecycle_event");
    gboolean is_launched = (launcher && !g_str_equal(launcher, "npx")) || config->is_bazel_test;
    g_autoptr(cJSON) manifest = is_launched ? NULL : json_read_file(path, NULL);
    if (!manifest)
        return NULL;
    g_auto(GStrv) sources = g_new0(char *, 1);
    g_autoptr(GHashTable) followed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ScriptReader reader = {config->root, .sources = &sources, .followed = followed};
    g_autoptr(GPtrArray) parts = script_read(&reader, config->cwd, manifest, "test");
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        if (part->kind == PART_TESTS && part->tool == TOOL_NONE &&
            g_str_equal(part->dir, config->cwd))
            return g_strdupv(part->args);
    }
    return NULL;
}

/* How results are shown is the user's to say. Coverage and stopping early are for a single run. */
static gboolean carries_over(const Option *option, const Config *config)
{
    const char *group = option_group_title(option);
    if (g_str_equal(group, "Coverage") || g_str_equal(option->name, "bail"))
        return g_strcmp0(config->command, "run") == 0;
    return g_str_equal(option->name, "config") ||
           (!g_str_equal(group, "Output") && !g_str_equal(group, "General"));
}

static gboolean takes_patterns(const Config *config)
{
    const Subcommand *command = subcommands;
    while (command->name && g_strcmp0(command->name, config->command) != 0)
        command++;
    return !config->command || command->takes_patterns;
}

Config *own_call_load_config(char *const *argv, GError **error)
{
    g_autoptr(Config) plain = config_load(argv, error);
    g_auto(GStrv) words = plain && takes_patterns(plain) ? find_words(plain) : NULL;
    if (!words || !*words)
        return g_steal_pointer(&plain);
    g_autoptr(Flags) flags = flags_parse(words, error);
    if (!flags) {
        g_prefix_error(error, "the test script: ");
        return NULL;
    }
    g_auto(GStrv) all = g_new0(char *, 1);
    for (guint i = 0; i < flags->settings->len; i++) {
        const OptionValue *given = &g_array_index(flags->settings, OptionValue, i);
        if (carries_over(given->option, plain))
            strv_take(&all, flags_spell(given));
    }
    strv_add_all(&all, argv);
    if (!*plain->patterns)
        strv_add_all(&all, (char **)flags->operands->pdata);
    return config_load(all, error);
}
