#include "control/reply.h"

#include "event/failure_json.h"
#include "tree/edit.h"
#include "tree/node_json.h"
#include "tree/roster.h"
#include "tree/scope.h"

#define COUNT(name, member)           \
    {                                 \
        name, offsetof(Tally, member) \
    }
static const struct {
    const char *name;
    gsize offset;
} counts[] = {
    COUNT("passed", passed),
    COUNT("failed", failed),
    COUNT("skipped", skipped),
    COUNT("todo", todo),
    COUNT("stale", stale),
    COUNT("errors", errors),
    COUNT("flaky", flaky),
    COUNT("cached", cached),
    COUNT("only", only),
    COUNT("stepsPassed", steps_passed),
    COUNT("stepsFailed", steps_failed),
    COUNT("stepsStale", steps_stale),
};

static gboolean is_wanted(const Tree *tree, const Node *node, Extent extent)
{
    if (!node_is_shown(node) || (extent != EXTENT_ALL_FAILURES && !scope_reaches(tree, node)))
        return FALSE;
    return extent == EXTENT_SCOPE || node->tally.failed > 0 ||
           (extent == EXTENT_FAILURES &&
            (node->tally.steps_stale > 0 || (node->file && node->file->has_only)));
}

static void add_frames(cJSON *error, const Failure *failure)
{
    cJSON *frames = cJSON_AddArrayToObject(error, "frames");
    for (guint i = 0; i < failure->frames->len; i++) {
        const Frame *frame = &g_array_index(failure->frames, Frame, i);
        cJSON *item = cJSON_CreateObject();
        json_add_string(item, "function", frame->function);
        json_add_string(item, "file", frame->place.file);
        cJSON_AddNumberToObject(item, "line", frame->place.line);
        cJSON_AddNumberToObject(item, "column", frame->place.column);
        cJSON_AddItemToArray(frames, item);
    }
}

static cJSON *describe(const Tree *tree, const Node *node, Extent extent)
{
    cJSON *item = cJSON_CreateObject();
    gboolean has_result = node_has_result(node) && node->freshness == FRESHNESS_CURRENT;
    NodeFields fields = FIELD_ID | FIELD_KIND | FIELD_TITLE | FIELD_LINE | FIELD_STATE;
    if (has_result)
        fields |= FIELD_STATUS | FIELD_DURATION | FIELD_ATTEMPTS | FIELD_ERRORS | FIELD_EXCERPTS;
    node_json_add(item, tree, node,
                  fields | (node->output ? FIELD_OUTPUT : 0) |
                      (node->file ? FIELD_PROJECT | FIELD_RUNNER : 0));
    guint index = 0;
    JSON_EACH (error, json_get(item, "errors"))
        add_frames((cJSON *)error, node->result.failures->pdata[index++]);
    cJSON *children = node_child_count(node) > 0 ? cJSON_AddArrayToObject(item, "children") : NULL;
    for (guint i = 0; i < node_child_count(node); i++) {
        if (is_wanted(tree, node_child(node, i), extent))
            cJSON_AddItemToArray(children, describe(tree, node_child(node, i), extent));
    }
    return item;
}

void reply_add_files(cJSON *answer, const Tree *tree, Extent extent)
{
    json_add_string(answer, "cwd", tree_cwd(tree));
    cJSON *list = cJSON_AddArrayToObject(answer, "files");
    g_autoptr(GPtrArray) files = tree_list_files(tree);
    for (guint i = 0; i < files->len; i++) {
        const Node *file = files->pdata[i];
        if (!is_wanted(tree, file, extent))
            continue;
        cJSON *item = describe(tree, file, extent);
        json_add_string(item, "file", file->file->path);
        cJSON_AddNumberToObject(item, "step", node_is_step(file) ? file->file->rank : 0);
        cJSON_AddBoolToObject(item, "only", file->file->has_only);
        cJSON_AddBoolToObject(item, "listed", file->file->listing == FRESHNESS_CURRENT);
        cJSON_AddItemToArray(list, item);
    }
}

void reply_add_verdict(cJSON *answer, const Verdict *verdict)
{
    cJSON_AddNumberToObject(answer, "exitCode", verdict->exit_code);
    json_add_string(answer, "note", verdict->note);
    for (gsize i = 0; i < G_N_ELEMENTS(counts); i++)
        cJSON_AddNumberToObject(answer, counts[i].name,
                                G_STRUCT_MEMBER(guint, &verdict->tally, counts[i].offset));
}

Verdict reply_verdict(const cJSON *answer)
{
    Verdict verdict = {.exit_code = (ExitCode)json_number(answer, "exitCode", EXIT_USAGE),
                       .note = json_string(answer, "note")};
    for (gsize i = 0; i < G_N_ELEMENTS(counts); i++)
        G_STRUCT_MEMBER(guint, &verdict.tally, counts[i].offset) =
            json_uint(answer, counts[i].name);
    return verdict;
}

typedef struct {
    Roster *roster;
    const char *cwd;
    guint run;
} Rebuild;

static Failure *read_failure(const cJSON *error, const char *cwd)
{
    Failure *failure = failure_from_json(error, cwd);
    JSON_EACH (item, json_get(error, "frames")) {
        Frame frame = {
            json_dup_text(item, "function"),
            {json_dup_text(item, "file"), json_uint(item, "line"), json_uint(item, "column")}};
        g_array_append_val(failure->frames, frame);
    }
    g_autoptr(GStrvBuilder) excerpt = g_strv_builder_new();
    JSON_EACH (line, json_get(error, "excerpt"))
        g_strv_builder_add(excerpt, line->valuestring);
    failure->excerpt_line = json_uint(error, "excerptLine");
    failure->excerpt = failure->excerpt_line ? g_strv_builder_end(excerpt) : NULL;
    return failure;
}

static void fill(const Rebuild *rebuild, Node *node, const cJSON *item)
{
    node_set_position(node, json_uint(item, "line"), 0);
    if (json_string(item, "output"))
        node_add_output(node, json_string(item, "output"));
    if (json_get(item, "status")) {
        Result result = {status_parse(json_string(item, "status")), json_uint(item, "attempts"),
                         .cached = json_bool(item, "cached"),
                         .duration_ms = json_number(item, "durationMs", 0)};
        JSON_EACH (error, json_get(item, "errors"))
            result_add_failure(&result, read_failure(error, rebuild->cwd));
        node_set_result(node, &result, rebuild->run);
    }
    JSON_EACH (child, json_get(item, "children")) {
        const char *name = json_string(child, "kind");
        NodeKind kind = g_strcmp0(name, "test") == 0    ? NODE_TEST
                        : g_strcmp0(name, "error") == 0 ? NODE_ERROR
                                                        : NODE_SUITE;
        fill(rebuild, roster_declare(rebuild->roster, node, kind, json_string(child, "title")),
             child);
    }
}

void reply_fill_tree(const cJSON *answer, Tree *tree, guint run)
{
    JSON_EACH (item, json_get(answer, "files")) {
        Node *file = tree_add_file(
            tree, &(FileSpec){json_string(item, "file"), json_string(item, "project"),
                              json_string(item, "runner"), .step_rank = json_uint(item, "step")});
        g_autoptr(Roster) roster = roster_new(tree, file);
        fill(&(Rebuild){roster, json_string(answer, "cwd"), run}, file, item);
        file_set_only(file, json_bool(item, "only"));
        if (!json_bool(item, "listed") && file->tally.failed == 0)
            continue;
        roster_complete(roster, run);
        node_set_run(file, run);
    }
}
