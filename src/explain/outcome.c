#include "explain/outcome.h"

#include <string.h>

#include "base/text.h"
#include "store/texts.h"

enum {
    MOST_CODE_BYTES = 200
};

static const Failure *last_failure(const Node *node)
{
    const GPtrArray *failures = node->result.status == STATUS_FAILED ? node->result.failures : NULL;
    return failures && failures->len > 0 ? failures->pdata[failures->len - 1] : NULL;
}

/* Another edit may change a number in the message, but not what has gone wrong. */
static gboolean start_alike(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, G_CSET_DIGITS);
        b += strspn(b, G_CSET_DIGITS);
        if (strchr("\n", *a) || *a != *b)
            return strchr("\n", *a) && strchr("\n", *b);
    }
}

static OutcomeKind compare(const Failure *recorded, const Failure *found)
{
    if (recorded && g_strcmp0(recorded->name, found->name) != 0)
        return OUTCOME_OTHER_ERROR;
    return !recorded || start_alike(recorded->message, found->message) ? OUTCOME_SAME_FAILURE
                                                                       : OUTCOME_OTHER_MESSAGE;
}

typedef struct {
    const Failure *recorded, *nearest;
    OutcomeKind kind;
} Comparison;

static gboolean compare_error(Node *node, gpointer data)
{
    Comparison *best = data;
    const Failure *found = node->kind == NODE_ERROR ? last_failure(node) : NULL;
    if (found && compare(best->recorded, found) > best->kind)
        *best = (Comparison){best->recorded, found, compare(best->recorded, found)};
    return TRUE;
}

Outcome outcome_of(const Node *subject, const Tree *tree, const Failure **failure)
{
    const Node *file = tree_find(tree, node_file(subject)->id);
    *failure = NULL;
    if (subject->kind == NODE_ERROR) {
        Comparison best = {last_failure(subject), .kind = OUTCOME_PASSED};
        node_walk(file, compare_error, &best);
        *failure = best.nearest;
        return (Outcome){best.kind == OUTCOME_OTHER_ERROR ? OUTCOME_NOT_LOADED : best.kind, 1};
    }
    const Node *test = tree_find(tree, subject->id);
    if (test && test->result.status == STATUS_PASSED)
        return (Outcome){OUTCOME_PASSED, test->result.attempts};
    *failure = test ? last_failure(test) : NULL;
    if (*failure)
        return (Outcome){compare(last_failure(subject), *failure), test->result.attempts};
    return (Outcome){file->tally.errors > 0 ? OUTCOME_NOT_LOADED : OUTCOME_NO_SUCH_TEST};
}

static guint likeness(const cJSON *thrown, const Failure *failure)
{
    g_autofree char *text = json_dup_text(thrown, "message");
    g_autofree char *plain = text_plain(text ? text : "");
    g_autofree char *first_line = g_strndup(failure->message, strcspn(failure->message, "\n"));
    const cJSON *top = cJSON_GetArrayItem(json_get(thrown, "frames"), 0);
    gboolean is_there = g_strcmp0(json_string(top, "file"), failure->place.file) == 0 &&
                        json_uint(top, "line") == failure->place.line;
    return (*first_line && strstr(plain, first_line) ? 2 : 0) + is_there;
}

static void add_code(cJSON *frame)
{
    const char *path = json_string(frame, "file");
    g_autofree char *text = path ? texts_read_file(path) : NULL;
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    guint index = json_uint(frame, "line") - 1;
    g_autofree char *code =
        index < g_strv_length(lines) ? g_strndup(g_strstrip(lines[index]), MOST_CODE_BYTES) : NULL;
    json_add_string(frame, "code", code);
}

cJSON *outcome_frames(const cJSON *thrown, const Failure *failure)
{
    const cJSON *best = NULL;
    guint most = 0;
    JSON_EACH (each, thrown) {
        guint own = likeness(each, failure);
        best = own > most ? each : best;
        most = MAX(own, most);
    }
    cJSON *frames = cJSON_Duplicate(json_get(best, "frames"), TRUE);
    JSON_EACH (frame, frames)
        add_code((cJSON *)frame);
    return frames;
}
