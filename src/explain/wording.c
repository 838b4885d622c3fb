#include "explain/wording.h"

enum {
    MOST_NAMES = 3
};

/* The test and, before it, the others in the subset, which may be NULL. */
static GPtrArray *list_nodes(const Subject *subject, const char *subset)
{
    GPtrArray *nodes = g_ptr_array_new();
    for (guint i = 0; subset && subset[i]; i++) {
        Node *node = tree_find(subject->tree, g_array_index(subject->others, TestId, i));
        if (node && subset[i] == ITEM_IN)
            g_ptr_array_add(nodes, node);
    }
    g_ptr_array_add(nodes, (gpointer)subject->test);
    return nodes;
}

static char *name_others(const Subject *subject, const GPtrArray *nodes)
{
    GString *text = g_string_new(NULL);
    guint count = nodes->len - 1;
    for (guint i = 0; i < MIN(count, MOST_NAMES); i++) {
        const Node *node = nodes->pdata[i], *file = node_file(node);
        g_autofree char *title = node_full_title(node, " > ");
        g_string_append_printf(text, node == file ? "%sthe loading of %s" : "%s`%s`",
                               i ? " and " : "", title);
        if (node != file && file != node_file(subject->test))
            g_string_append_printf(text, " in %s", file->title);
    }
    if (count > MOST_NAMES)
        g_string_append_printf(text, " and %u more", count - MOST_NAMES);
    return g_string_free(text, FALSE);
}

/* The rows of a table of tests share a line, and a subtest's names its parent. */
static gboolean has_own_line(const Node *node)
{
    for (guint i = 0; !node->file && i < node_child_count(node->parent); i++) {
        const Node *sibling = node_child(node->parent, i);
        if (sibling != node && sibling->line == node->line)
            return FALSE;
    }
    return node->file || (node->line > 0 && node->parent->kind != NODE_TEST);
}

static char *command_for(const Subject *subject, const GPtrArray *nodes, const char *flag)
{
    g_autoptr(GString) places = g_string_new(NULL), ids = g_string_new(" --scope ");
    gboolean have_lines = TRUE;
    for (guint i = 0; i < nodes->len; i++) {
        const Node *node = nodes->pdata[i];
        node = node->kind == NODE_ERROR ? node->parent : node;
        g_autofree char *word = tree_pattern_word(subject->tree, node);
        g_string_append_printf(places, " %s", word);
        g_string_append_printf(ids, "%s%s", i ? "," : "", test_id_text(node->id).text);
        have_lines &= has_own_line(node);
    }
    return g_strconcat("perch run", subject->flags, flag, (have_lines ? places : ids)->str, NULL);
}

static char *describe_habit(const Subject *subject, const Diagnosis *found, const GPtrArray *nodes)
{
    g_autofree char *others = name_others(subject, nodes);
    switch (found->habit) {
    case HABIT_ALWAYS:
        return g_strdup("Fails every time.");
    case HABIT_SOMETIMES:
        return g_strdup_printf("Fails %u of %u times alone.", found->failures, found->runs);
    case HABIT_NEVER:
        return g_strdup_printf("Passes %u of %u times alone.%s", found->runs, found->runs,
                               subject->test->result.status == STATUS_FAILED
                                   ? " perch cannot tell why it failed."
                                   : "");
    case HABIT_FAILS_AFTER:
        return g_strdup_printf("Fails only after %s.", others);
    case HABIT_PASSES_AFTER:
        return g_strdup_printf("Passes only after %s.", others);
    case HABIT_UNKNOWN:
        break;
    }
    if (subject->stop || found->next.purpose)
        return g_strdup(subject->stop);
    return g_strdup("perch cannot tell why it fails, since it does not run by itself.");
}

static void add_habit(cJSON *explanation, const Subject *subject, const Diagnosis *found)
{
    g_autoptr(GPtrArray) nodes = list_nodes(subject, found->others);
    g_autofree char *finding = describe_habit(subject, found, nodes);
    if (found->habit == HABIT_PASSES_AFTER)
        g_ptr_array_remove_range(nodes, 0, nodes->len - 1);
    g_autofree char *command =
        command_for(subject, nodes, found->habit == HABIT_SOMETIMES ? " --repeat 20" : "");
    json_add_string(explanation, "finding", finding);
    if (found->habit != HABIT_UNKNOWN && found->habit != HABIT_NEVER)
        json_add_string(explanation, "command", command);
}

/* Takes text. */
static void add_note(cJSON *notes, char *text)
{
    cJSON_AddItemToArray(notes, cJSON_CreateString(text));
    g_free(text);
}

static void note_unknown(cJSON *notes, const Subject *subject)
{
    const GPtrArray *paths = edits_unknown(subject->edits);
    if (paths->len == 0)
        return;
    g_autofree char *name = tree_path_text(subject->tree, paths->pdata[0]);
    g_autofree char *more = g_strdup_printf(" and %u more", paths->len - 1);
    add_note(notes, g_strdup_printf("%s%s changed too. What a build writes, git ignores or is "
                                    "deleted cannot be shown or taken back.",
                                    name, paths->len > 1 ? more : ""));
}

static void note_blame(cJSON *notes, const Subject *subject, Blame blame)
{
    static const char *const sentences[] = {
        [BLAME_BASE_FAILS] = "It still fails with these edits taken back, so none is blamed.",
        [BLAME_BASE_DOES_NOT_LOAD] =
            "It does not load with these edits taken back, so none is blamed.",
    };
    if (sentences[blame])
        add_note(notes, g_strdup(sentences[blame]));
    if (blame != BLAME_NOT_SOUGHT && subject->starts_processes)
        add_note(notes, g_strdup("It starts a child process or a thread. Those read the disk, so "
                                 "an edit that reaches it that way cannot be taken back."));
}

cJSON *wording_explain(const Subject *subject, const Diagnosis *diagnosis)
{
    cJSON *explanation = cJSON_CreateObject();
    cJSON *notes = cJSON_AddArrayToObject(explanation, "notes");
    g_autofree char *title = node_full_title(subject->test, " > ");
    json_add_string(explanation, "id", test_id_text(subject->test->id).text);
    json_add_string(explanation, "title", title);
    json_add_string(explanation, "since", subject->has_passed ? "pass" : "HEAD");
    gboolean is_guilty = diagnosis && diagnosis->guilty && diagnosis->habit != HABIT_UNKNOWN;
    cJSON_AddBoolToObject(explanation, "guilty", is_guilty);
    if (!diagnosis || diagnosis->habit != HABIT_SOMETIMES)
        edits_describe(subject->edits, is_guilty ? diagnosis->guilty : NULL, explanation);
    if (diagnosis) {
        add_habit(explanation, subject, diagnosis);
        note_blame(notes, subject, diagnosis->blame);
    }
    if (diagnosis && diagnosis->habit != HABIT_UNKNOWN && subject->stop)
        add_note(notes, g_strdup(subject->stop));
    note_unknown(notes, subject);
    return explanation;
}
