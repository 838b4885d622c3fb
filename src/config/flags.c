#include "config/flags.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "config/absent.h"

#define NEGATION "--no-"

static void setting_clear(gpointer data)
{
    OptionValue *given = data;
    cJSON_Delete((cJSON *)given->value);
    g_free((char *)given->flag);
}

void flags_free(Flags *flags)
{
    g_ptr_array_unref(flags->operands);
    g_array_unref(flags->settings);
    g_free(flags);
}

const cJSON *flags_last(const Flags *flags, const char *name)
{
    for (guint i = flags->settings->len; i-- > 0;) {
        const OptionValue *given = &g_array_index(flags->settings, OptionValue, i);
        if (g_str_equal(given->option->name, name))
            return given->value;
    }
    return NULL;
}

static gboolean is_flag(const char *word)
{
    return word[0] == '-' && word[1];
}

static gboolean is_negatable(const Option *option)
{
    return !option->value_name || option->bare || option->off;
}

static const Option *find_negated(const char *flag)
{
    for (const Option *const *row = options_all(); *row; row++) {
        if (g_strcmp0((*row)->negation, flag) == 0)
            return *row;
    }
    if (!g_str_has_prefix(flag, NEGATION))
        return NULL;
    g_autofree char *plain = g_strconcat("--", flag + strlen(NEGATION), NULL);
    const Option *option = option_for_flag(plain);
    return option && is_negatable(option) ? option : NULL;
}

static gboolean refuse_unknown(const char *flag, GError **error)
{
    const char *advice = absent_option_advice(flag + strspn(flag, "-"));
    if (advice)
        return perch_fail(error, PERCH_ERROR_USAGE, "perch has no %s\n%s", flag, advice);

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const Option *const *row = options_all(); *row; row++) {
        g_autofree char *name = g_strconcat("--", (*row)->name, NULL);
        g_autofree char *negated = g_strconcat(NEGATION, (*row)->name, NULL);
        gboolean file_only = ((*row)->traits & OPTION_FILE_ONLY) != 0;
        if (file_only && g_str_equal(flag, name))
            return perch_fail(error, PERCH_ERROR_USAGE, "%s is not a flag\nSet \"%s\" in .perchrc.",
                              flag, option_key(*row));
        if (!file_only)
            g_strv_builder_add_many(builder, name, is_negatable(*row) ? negated : NULL, NULL);
    }
    g_auto(GStrv) names = g_strv_builder_end(builder);
    if (flag[1] != '-')
        return perch_fail(error, PERCH_ERROR_USAGE,
                          "unknown option %s\n`perch --help` lists them all.", flag);
    return perch_fail(error, PERCH_ERROR_USAGE,
                      "unknown option %.80s\nDid you mean %s? `perch --help` lists them all.", flag,
                      text_nearest(flag, (const char *const *)names));
}

static gboolean add_setting(Flags *flags, const Option *option, const char *flag, cJSON *value)
{
    OptionValue given = {option, value, g_strdup(flag)};
    g_array_append_val(flags->settings, given);
    return TRUE;
}

static gboolean add_switch(Flags *flags, const Option *option, const char *flag, const char *text,
                           GError **error)
{
    if (!g_str_equal(text, "true") && !g_str_equal(text, "false"))
        return perch_fail(error, PERCH_ERROR_USAGE, "%s takes no value\nWrite --%s or --no-%s.",
                          flag, option->name, option->name);
    return add_setting(flags, option, flag, cJSON_CreateBool(g_str_equal(text, "true")));
}

/* Takes the value, or all of them for a greedy flag, from the words that follow. */
static gboolean take_values(Flags *flags, const Option *option, const char *flag,
                            char *const **words, GError **error)
{
    const char *next = **words;
    gboolean looks_like_flag = next && is_flag(next) && !g_ascii_isdigit(next[1]);
    if (!next || (looks_like_flag && !(option->traits & OPTION_TAKES_DASHES)))
        return perch_fail(error, PERCH_ERROR_USAGE,
                          "%s needs a value\nWrite --%s %s, with = if it starts with a dash.", flag,
                          option->name, option->value_name);
    do
        add_setting(flags, option, flag, cJSON_CreateString(*(*words)++));
    while ((option->traits & OPTION_GREEDY) && **words && !is_flag(**words));
    return TRUE;
}

/* Reads --name, --name=value, --no-name, -n, -nvalue or -n=value, and moves *words past it. */
static gboolean read_flag(Flags *flags, char *const **words, GError **error)
{
    const char *word = *(*words)++;
    gsize length = word[1] == '-' ? strcspn(word, "=") : 2;
    g_autofree char *flag = g_strndup(word, length);
    const char *attached = word[length] ? word + length + (word[length] == '=') : NULL;

    if (g_str_equal(word, "--run")) /* Vitest's */
        return add_setting(flags, option_for_flag("--watch"), flag, cJSON_CreateFalse());
    const Option *option = option_for_flag(flag);
    if (!option) {
        option = attached ? NULL : find_negated(flag);
        return option ? add_setting(flags, option, flag, cJSON_CreateFalse())
                      : refuse_unknown(flag, error);
    }
    if (!option->value_name)
        return add_switch(flags, option, flag, attached ? attached : "true", error);
    if (attached || option->bare)
        return add_setting(flags, option, flag,
                           cJSON_CreateString(attached ? attached : option->bare));
    return take_values(flags, option, flag, words, error);
}

/* Words that are commands elsewhere. Each is a pattern all the same if a file has that name. */
static gboolean take_borrowed_word(Flags *flags, const char *word, char *const **rest)
{
    if (flags->operands->len > 0 || (flags->command && !flags->command->takes_patterns) ||
        g_file_test(word, G_FILE_TEST_EXISTS))
        return FALSE;
    if (g_str_equal(word, "help"))
        return add_setting(flags, option_for_flag("--help"), word, cJSON_CreateTrue());
    if (g_str_equal(word, "related") && **rest && !is_flag(**rest))
        return take_values(flags, option_for_flag("--related"), word, rest, NULL);
    return g_str_equal(word, "test") && !flags->command;
}

static void add_word(Flags *flags, char *const **words)
{
    char *word = *(*words)++;
    gboolean is_first = !flags->command && flags->operands->len == 0;
    for (const Subcommand *command = subcommands; is_first && command->name; command++) {
        if (g_str_equal(command->name, word)) {
            flags->command = command;
            return;
        }
    }
    if (!take_borrowed_word(flags, word, words))
        g_ptr_array_add(flags->operands, word);
}

Flags *flags_parse(char *const *argv, GError **error)
{
    g_autoptr(Flags) flags = g_new0(Flags, 1);
    flags->operands = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    flags->settings = g_array_new(FALSE, FALSE, sizeof(OptionValue));
    g_array_set_clear_func(flags->settings, setting_clear);

    while (*argv && !g_str_equal(*argv, "--")) {
        if (!is_flag(*argv))
            add_word(flags, &argv);
        else if (!read_flag(flags, &argv, error))
            return NULL;
    }
    for (argv += *argv != NULL; *argv; argv++)
        g_ptr_array_add(flags->operands, *argv);
    return g_steal_pointer(&flags);
}

char *flags_spell(const OptionValue *given)
{
    if (cJSON_IsString(given->value))
        return g_strconcat("--", given->option->name, "=", given->value->valuestring, NULL);
    return g_strconcat("--no-", given->option->name, NULL);
}
