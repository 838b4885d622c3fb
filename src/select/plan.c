#include "select/plan.h"

#include <string.h>

#include "base/error.h"
#include "base/json_file.h"
#include "base/text.h"

typedef struct {
    char *id, *key; /* one may be NULL */
} PlanEntry;

struct Plan {
    GArray *entries;     /* PlanEntry */
    GHashTable *listed;  /* the set of ids and keys, borrowed from entries */
    GHashTable *matched; /* those that a test has */
    GPtrArray *codes;
    GRegex *ids; /* NULL without codes */
    Hash hash;
};

static void clear_entry(gpointer data)
{
    PlanEntry *entry = data;
    g_free(entry->id);
    g_free(entry->key);
}

static Plan *plan_new(const char *code)
{
    Plan *plan = g_new0(Plan, 1);
    plan->entries = g_array_new(FALSE, FALSE, sizeof(PlanEntry));
    g_array_set_clear_func(plan->entries, clear_entry);
    plan->listed = g_hash_table_new(g_str_hash, g_str_equal);
    plan->matched = g_hash_table_new(g_str_hash, g_str_equal);
    plan->codes = g_ptr_array_new_with_free_func(g_free);
    if (code && *code)
        g_ptr_array_add(plan->codes, g_utf8_make_valid(code, -1));
    plan->hash = hash_text("plan");
    return plan;
}

void plan_free(Plan *plan)
{
    g_hash_table_unref(plan->listed);
    g_hash_table_unref(plan->matched);
    g_array_unref(plan->entries);
    g_ptr_array_unref(plan->codes);
    g_clear_pointer(&plan->ids, g_regex_unref);
    g_free(plan);
}

/* The length of the project code, or 0 unless text is a case id and nothing else. */
static gsize code_length(const char *text)
{
    gsize length = strspn(text, G_CSET_A_2_Z G_CSET_DIGITS);
    if (!g_ascii_isupper(*text) || (text[length] != '-' && text[length] != '_'))
        return 0;
    const char *number = text + length + 1;
    return *number && !number[strspn(number, G_CSET_DIGITS)] ? length : 0;
}

static void list_text(Plan *plan, PlanEntry *entry, const char *written)
{
    g_autofree char *text = case_key_normalize(written ? written : "");
    gsize length = code_length(text);
    char **field = length > 0 && !entry->id ? &entry->id : &entry->key;
    if (!*text || *field)
        return;
    if (length > 0) {
        text[length] = '-';
        g_autofree char *code = g_strndup(text, length);
        if (!g_ptr_array_find_with_equal_func(plan->codes, code, g_str_equal, NULL))
            g_ptr_array_add(plan->codes, g_steal_pointer(&code));
    }
    plan->hash = hash_join_text(plan->hash, text);
    *field = g_steal_pointer(&text);
    g_hash_table_add(plan->listed, *field);
}

/* Returns FALSE if both are missing or blank. */
static gboolean add_entry(Plan *plan, const char *first, const char *second)
{
    PlanEntry entry = {0};
    list_text(plan, &entry, first);
    list_text(plan, &entry, second);
    if (!entry.id && !entry.key)
        return FALSE;
    g_array_append_val(plan->entries, entry);
    return TRUE;
}

static Plan *seal(Plan *plan)
{
    g_ptr_array_add(plan->codes, NULL);
    plan->ids = case_id_pattern((char **)plan->codes->pdata);
    return plan;
}

static Plan *refuse(const char *name, const cJSON *value, const char *what, GError **error)
{
    perch_fail(error, PERCH_ERROR_CONFIG,
               "%s:%u: %s\nWrite a list of keys and case ids, or of objects with "
               "\"automationKey\" or \"caseDisplayId\".",
               name, json_line(value), what);
    return NULL;
}

Plan *plan_from_json(const cJSON *list, const char *name, const char *code, GError **error)
{
    const cJSON *items = cJSON_IsObject(list) ? json_get(list, "items") : list;
    if (!cJSON_IsArray(items))
        return refuse(name, list, "the plan is not a list", error);
    g_autoptr(Plan) plan = plan_new(code);
    JSON_EACH (item, items) {
        const char *text = cJSON_GetStringValue(item);
        if (!add_entry(plan, text ? text : json_string(item, "caseDisplayId"),
                       json_string(item, "automationKey")))
            return refuse(name, item, "this entry has no key or case id", error);
    }
    return seal(g_steal_pointer(&plan));
}

/* A key may start with a bracket too, as in "[id].test.ts > loads". */
static gboolean is_json(const char *text, const char *name)
{
    return g_str_has_suffix(name, ".json") ||
           g_regex_match_simple("^\\s*(//|/\\*|[[{]\\s*[]\"{}/])", text, 0, 0);
}

Plan *plan_parse(const char *text, const char *name, const char *code, GError **error)
{
    if (!g_utf8_validate(text, -1, NULL)) {
        perch_fail(error, PERCH_ERROR_CONFIG, "%s: the plan is not UTF-8\nSave it as UTF-8.", name);
        return NULL;
    }
    text += text_mark_length(text);
    if (is_json(text, name)) {
        g_autoptr(cJSON) list = json_parse_lenient(text, strlen(text), name, error);
        return list ? plan_from_json(list, name, code, error) : NULL;
    }
    Plan *plan = plan_new(code);
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
    for (char **line = lines; *line; line++) {
        if (*g_strchug(*line) != '#')
            add_entry(plan, *line, NULL);
    }
    return seal(plan);
}

Hash plan_hash(const Plan *plan)
{
    return plan ? plan->hash : (Hash){0};
}

gboolean plan_has_keys(const Plan *plan)
{
    for (guint i = 0; i < plan->entries->len; i++) {
        if (g_array_index(plan->entries, PlanEntry, i).key)
            return TRUE;
    }
    return FALSE;
}

static gboolean match_text(Plan *plan, const char *text)
{
    gpointer listed = g_hash_table_lookup(plan->listed, text);
    if (listed)
        g_hash_table_add(plan->matched, listed);
    return listed != NULL;
}

gboolean plan_match(Plan *plan, const Node *test, CaseStyle style)
{
    style.ids = plan->ids;
    g_auto(CaseName) name = case_name_of(test, &style);
    gboolean matches = match_text(plan, name.key);
    if (!*name.ids)
        return matches;
    for (char **id = name.ids; *id; id++)
        matches |= match_text(plan, *id);

    /* A key that was copied with its ids still in it. */
    style.ids = NULL;
    g_auto(CaseName) whole = case_name_of(test, &style);
    return match_text(plan, whole.key) || matches;
}

void plan_forget_matches(Plan *plan)
{
    g_hash_table_remove_all(plan->matched);
}

static gboolean is_matched(const Plan *plan, const char *text)
{
    return text && g_hash_table_contains(plan->matched, text);
}

GStrv plan_unmatched(const Plan *plan, gboolean only_with_keys)
{
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    for (guint i = 0; i < plan->entries->len; i++) {
        const PlanEntry *entry = &g_array_index(plan->entries, PlanEntry, i);
        if (is_matched(plan, entry->id) || is_matched(plan, entry->key) ||
            (only_with_keys && !entry->key))
            continue;
        g_autofree char *text =
            g_strjoin(" ", entry->id ? entry->id : entry->key, entry->id ? entry->key : NULL, NULL);
        g_strv_builder_add(texts, text);
    }
    return g_strv_builder_end(texts);
}
