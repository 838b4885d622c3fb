/* Options that are an object, which only a config file can give. */
#include <string.h>

#include "base/text.h"
#include "config/option_types.h"
#include "config/option_value.h"
#include "config/values.h"

#define GROUP_EXAMPLE "{\"serial\": {\"files\": [\"test/db/**\"], \"jobs\": 1}}"

gboolean field_each_entry(gpointer field, const OptionValue *given, AddEntry add,
                          const char *example, GError **error)
{
    if (!cJSON_IsObject(given->value))
        return option_value_fail(given, given->value, error,
                                 "this is not an object\nWrite it like %s.", example);
    JSON_EACH (entry, given->value) {
        if (!add(field, given, entry, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean add_glob(gpointer globs, const char *text, const char *dir, GError **error)
{
    Glob *glob = glob_new_covering(text, dir, error);
    if (glob)
        g_ptr_array_add(globs, glob);
    return glob != NULL;
}

static gboolean add_variable(gpointer field, const OptionValue *given, const cJSON *entry,
                             GError **error)
{
    GStrv *env = field;
    g_autofree char *value = value_text(entry);
    if (!*entry->string || strchr(entry->string, '='))
        return option_value_fail(given, entry, error,
                                 "\"%s\" cannot name a variable\nWrite {\"NAME\": \"value\"}.",
                                 entry->string);
    if (!value)
        return option_value_fail(given, entry, error,
                                 "%s has no text for a value\nGive a string, number or boolean.",
                                 entry->string);
    *env = g_environ_setenv(*env, entry->string, value, TRUE);
    return TRUE;
}

static gboolean apply_env(gpointer field, const OptionValue *given, GError **error)
{
    return field_each_entry(field, given, add_variable, "{\"TZ\": \"UTC\"}", error);
}

static void trigger_free(gpointer data)
{
    Trigger *trigger = data;
    glob_free(trigger->files);
    g_ptr_array_unref(trigger->tests);
    g_free(trigger);
}

static void init_triggers(gpointer field)
{
    *(GPtrArray **)field = g_ptr_array_new_with_free_func(trigger_free);
}

static gboolean add_trigger(gpointer field, const OptionValue *given, const cJSON *entry,
                            GError **error)
{
    g_autoptr(GError) problem = NULL;
    Glob *files = glob_new_covering(entry->string, given->dir, &problem);
    if (!files)
        return option_value_fail(given, entry, error, "%s", problem->message);
    Trigger *trigger = g_new(Trigger, 1);
    *trigger = (Trigger){files, glob_list_new()};
    g_ptr_array_add(*(GPtrArray **)field, trigger);
    return option_value_each_text(given, entry, add_glob, trigger->tests, error);
}

static gboolean apply_triggers(gpointer field, const OptionValue *given, GError **error)
{
    return field_each_entry(field, given, add_trigger, "{\"db/*.sql\": \"test/db/**\"}", error);
}

static void group_free(gpointer data)
{
    Group *group = data;
    g_free(group->name);
    g_ptr_array_unref(group->files);
    g_free(group);
}

static void init_groups(gpointer field)
{
    *(GPtrArray **)field = g_ptr_array_new_with_free_func(group_free);
}

static gboolean group_is_named(gconstpointer group, gconstpointer name)
{
    return g_str_equal(((const Group *)group)->name, name);
}

static gboolean read_group_member(Group *group, const OptionValue *given, const cJSON *member,
                                  GError **error)
{
    static const char *const names[] = {"files", "jobs", "onRequest", NULL};

    OptionValue part = *given;
    part.value = member;
    if (g_str_equal(member->string, "files"))
        return option_value_each_text(given, member, add_glob, group->files, error);
    if (g_str_equal(member->string, "jobs"))
        return type_count.apply(&group->jobs, &part, error);
    if (g_str_equal(member->string, "onRequest"))
        return type_switch.apply(&group->on_request, &part, error);
    return option_value_fail(given, member, error, "a group has no \"%s\"\nDid you mean \"%s\"?",
                             member->string, text_nearest(member->string, names));
}

static gboolean add_group(gpointer field, const OptionValue *given, const cJSON *entry,
                          GError **error)
{
    GPtrArray *groups = *(GPtrArray **)field;
    guint index = 0;
    if (g_ptr_array_find_with_equal_func(groups, entry->string, group_is_named, &index))
        g_ptr_array_remove_index(groups, index);
    Group *group = g_new(Group, 1);
    *group = (Group){g_strdup(entry->string), glob_list_new()};
    g_ptr_array_add(groups, group);

    const cJSON *members = cJSON_IsObject(entry) ? entry : NULL;
    JSON_EACH (member, members) {
        if (!read_group_member(group, given, member, error))
            return FALSE;
    }
    return group->files->len > 0 ||
           option_value_fail(given, entry, error,
                             "the group \"%s\" has no files\nWrite it like " GROUP_EXAMPLE ".",
                             group->name);
}

static gboolean apply_groups(gpointer field, const OptionValue *given, GError **error)
{
    return field_each_entry(field, given, add_group, GROUP_EXAMPLE, error);
}

static void binding_free(gpointer data)
{
    KeyBinding *binding = data;
    g_free(binding->action);
    g_strfreev(binding->keys);
    g_free(binding->origin);
    g_free(binding);
}

static void init_keys(gpointer field)
{
    *(GPtrArray **)field = g_ptr_array_new_with_free_func(binding_free);
}

static gboolean binding_is_for(gconstpointer binding, gconstpointer action)
{
    return g_str_equal(((const KeyBinding *)binding)->action, action);
}

static gboolean add_binding(gpointer field, const OptionValue *given, const cJSON *entry,
                            GError **error)
{
    GPtrArray *bindings = *(GPtrArray **)field;
    guint index = 0;
    if (g_ptr_array_find_with_equal_func(bindings, entry->string, binding_is_for, &index))
        g_ptr_array_remove_index(bindings, index);
    KeyBinding *binding = g_new(KeyBinding, 1);
    *binding =
        (KeyBinding){g_strdup(entry->string), g_new0(char *, 1), value_origin(given->file, entry)};
    g_ptr_array_add(bindings, binding);
    return option_value_each_text(given, entry, field_add_text, (gpointer)&binding->keys, error);
}

static gboolean apply_keys(gpointer field, const OptionValue *given, GError **error)
{
    return field_each_entry(field, given, add_binding, "{\"run\": [\"r\", \"F5\"]}", error);
}

const OptionType type_env = {apply_env, field_init_strv, field_clear_strv};
const OptionType type_triggers = {apply_triggers, init_triggers, field_clear_array};
const OptionType type_groups = {apply_groups, init_groups, field_clear_array};
const OptionType type_keys = {apply_keys, init_keys, field_clear_array};
