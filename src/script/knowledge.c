#include "script/knowledge.h"

#include "script/inquiry.h"

/* Each table leads from a folder and a command to a list of Report that never changes. */
struct Knowledge {
    GHashTable *calls, *answers;
    GHashTable *coupled; /* by a folder and a number, to nothing */
};

static void unref_list(gpointer list)
{
    if (list)
        g_ptr_array_unref(list);
}

static GHashTable *table_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, unref_list);
}

static void copy_row(gpointer key, gpointer list, gpointer table)
{
    g_hash_table_insert(table, g_strdup(key), list ? g_ptr_array_ref(list) : NULL);
}

Knowledge *knowledge_new(void)
{
    return g_memdup2(&(Knowledge){table_new(), table_new(), table_new()}, sizeof(Knowledge));
}

Knowledge *knowledge_copy(const Knowledge *knowledge)
{
    Knowledge *copy = knowledge_new();
    g_hash_table_foreach(knowledge->calls, copy_row, copy->calls);
    g_hash_table_foreach(knowledge->coupled, copy_row, copy->coupled);
    knowledge_take_answers(copy, knowledge);
    return copy;
}

void knowledge_free(Knowledge *knowledge)
{
    g_hash_table_unref(knowledge->calls);
    g_hash_table_unref(knowledge->answers);
    g_hash_table_unref(knowledge->coupled);
    g_free(knowledge);
}

static char *key_of(const char *dir, const char *command)
{
    return g_strconcat(dir, "\n", command, NULL);
}

const GPtrArray *knowledge_calls(const Knowledge *knowledge, const char *dir, const char *wrapper)
{
    g_autofree char *key = key_of(dir, wrapper);
    return g_hash_table_lookup(knowledge->calls, key);
}

void knowledge_set_calls(Knowledge *knowledge, const char *dir, const char *wrapper,
                         const GPtrArray *calls)
{
    GPtrArray *copy = report_list_new();
    for (guint i = 0; calls && i < calls->len; i++)
        g_ptr_array_add(copy, report_ref(calls->pdata[i]));
    g_hash_table_insert(knowledge->calls, key_of(dir, wrapper), copy);
}

gboolean knowledge_is_coupled(const Knowledge *knowledge, const char *dir, guint call)
{
    g_autofree char *key = g_strdup_printf("%s\n%u", dir, call);
    return knowledge && g_hash_table_contains(knowledge->coupled, key);
}

void knowledge_set_coupled(Knowledge *knowledge, const char *dir, guint call, gboolean is_coupled)
{
    g_autofree char *key = g_strdup_printf("%s\n%u", dir, call);
    if (is_coupled)
        g_hash_table_insert(knowledge->coupled, g_steal_pointer(&key), NULL);
    else
        g_hash_table_remove(knowledge->coupled, key);
}

const GPtrArray *knowledge_list_scripts(Knowledge *knowledge, char *const *words, const char *dir,
                                        char *const *changes)
{
    g_autofree char *command = g_strjoinv("\n", (char **)words), *key = key_of(dir, command);
    GPtrArray *answer = NULL;
    if (!g_hash_table_lookup_extended(knowledge->answers, key, NULL, (gpointer *)&answer)) {
        answer = inquiry_list_scripts(words, dir, changes);
        g_hash_table_insert(knowledge->answers, g_steal_pointer(&key), answer);
    }
    return answer;
}

void knowledge_take_answers(Knowledge *knowledge, const Knowledge *other)
{
    g_hash_table_remove_all(knowledge->answers);
    if (other)
        g_hash_table_foreach(other->answers, copy_row, knowledge->answers);
}
