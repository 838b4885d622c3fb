#include "ui/details.h"

#include <string.h>

#include "base/text.h"
#include "event/explanation.h"
#include "tree/scope.h"
#include "ui/failures.h"
#include "ui/progress.h"
#include "ui/state.h"
#include "ui/tally.h"

enum {
    MAX_FAILURES = 5,
    MAX_FRAMES = 30,
    MAX_EXCERPT = 15,
    SHORT_MESSAGE_LINES = 4, /* beside a diff */
    LONG_MESSAGE_LINES = 8,
};

typedef struct {
    const Tree *tree;
    const Node *node;
    const cJSON *explanation; /* may be NULL */
} Subject;

const char *node_kind_name(const Node *node)
{
    static const char *const names[] = {
        [NODE_ROOT] = "all",    [NODE_PACKAGE] = "package", [NODE_FILE] = "file",
        [NODE_SUITE] = "suite", [NODE_TEST] = "test",       [NODE_ERROR] = "error",
    };
    return names[node->kind];
}

static void write_place(Flow *flow, const Tree *tree, Place place)
{
    g_autofree char *text = tree_place_text(tree, place);
    flow_write(flow, ROLE_LOCATION, text);
}

static void write_title(Flow *flow, const Node *node)
{
    NodeState state = node_state(node);
    flow_print(flow, (Role)state, "%s ", flow->pen.theme->glyphs[state]);
    flow_hang(flow);
    g_autofree char *above =
        node->parent->kind > NODE_FILE ? node_full_title(node->parent, " > ") : NULL;
    if (above) {
        flow_write(flow, ROLE_TEXT, above);
        flow_write(flow, ROLE_MUTED, " > ");
    }
    flow_write(flow, ROLE_HEADING, node->title);
    flow_break(flow);
}

static void write_lines(Flow *flow, const char *text, Role first_role)
{
    const Style *styles = flow->pen.theme->styles;
    Lines lines = lines_of(text);
    for (Role role = first_role; lines_next(&lines); role = ROLE_TEXT) {
        flow_styled(flow, styles[role], lines.text, lines.length);
        if (lines.length > 0)
            flow_break(flow);
        else
            flow_paragraph(flow);
    }
    flow_rest(flow, &lines);
}

/* A long message spells out both values of its diff, or dumps a whole document, and would push the
 * code frame out of view. Returns the part that can wait, which is otherwise empty. */
static const char *message_tail(const Failure *failure)
{
    const char *message = failure->message;
    int most = failure->diff ? SHORT_MESSAGE_LINES : LONG_MESSAGE_LINES, count = 0;
    Lines lines = lines_of(message);
    while (count <= most && lines_next(&lines))
        count++;
    if (count <= most || failure->diff)
        return strchrnul(message, count <= most ? '\0' : '\n');

    /* A matcher's first paragraph only repeats the call. */
    const char *end = g_str_has_prefix(message, "expect(") ? NULL : strstr(message, "\n\n");
    return end && end < lines.text ? end : lines.text;
}

static void write_message(Flow *flow, const Failure *failure, const char *end)
{
    g_autofree char *head = *end ? g_strndup(failure->message, end - failure->message) : NULL;
    flow_paragraph(flow);
    if (failure->hook)
        flow_print(flow, ROLE_WARNING, "In a \"%s\" hook: ", failure->hook);
    if (failure->name)
        flow_print(flow, ROLE_FAILED, "%s: ", failure->name);
    write_lines(flow, head ? head : failure->message, ROLE_HEADING);
}

/* The bytes of indentation that all of the lines share. */
static gsize shared_indent(char *const *lines)
{
    gsize least = G_MAXSIZE;
    for (; *lines; lines++) {
        gsize indent = strspn(*lines, " \t");
        if ((*lines)[indent])
            least = MIN(least, indent);
    }
    return least;
}

/* The column is picked out in place, since a caret beneath would not follow a line that wraps. */
static void write_failing_code(Flow *flow, const char *code, gssize offset)
{
    const Style *styles = flow->pen.theme->styles;
    flow_hang(flow);
    if (offset < 0 || offset >= g_utf8_strlen(code, -1)) {
        flow_write(flow, ROLE_HEADING, code);
        return;
    }
    const char *at = g_utf8_offset_to_pointer(code, offset), *after = g_utf8_next_char(at);
    flow_styled(flow, styles[ROLE_HEADING], code, at - code);
    flow_styled(flow, style_over(styles[ROLE_FAILED], styles[ROLE_DIFF_CHANGE]), at, after - at);
    flow_write(flow, ROLE_HEADING, after);
}

static void write_excerpt(Flow *flow, const Failure *failure)
{
    const Theme *theme = flow->pen.theme;
    guint count = MIN(g_strv_length(failure->excerpt), MAX_EXCERPT);
    gsize indent = shared_indent(failure->excerpt);
    int digits = g_snprintf(NULL, 0, "%u", failure->excerpt_line + count - 1);
    for (guint i = 0; i < count; i++) {
        guint line = failure->excerpt_line + i;
        gboolean failing = line == failure->place.line;
        if (!failing && !flow_is_roomy(flow))
            continue;
        flow_print(flow, failing ? ROLE_FAILED : ROLE_MUTED, "%c %*u ", failing ? '>' : ' ', digits,
                   line);
        flow_print(flow, ROLE_BORDER, "%s ", theme->glyphs[GLYPH_VERTICAL]);
        const char *code = failure->excerpt[i] + strnlen(failure->excerpt[i], indent);
        if (failing) {
            write_failing_code(flow, code,
                               (gssize)failure->place.column - 1 - (code - failure->excerpt[i]));
        } else if (flow_is_in_view(flow)) {
            pen_write(&flow->pen, ROLE_TEXT, code);
        }
        flow_break(flow);
    }
}

static void write_frames(Flow *flow, const Tree *tree, const Failure *failure)
{
    guint count = failure->frames ? MIN(failure->frames->len, MAX_FRAMES) : 0;
    for (guint i = 0; i < count; i++) {
        const Frame *frame = &g_array_index(failure->frames, Frame, i);
        if (count == 1 && frame->place.line == failure->place.line)
            return; /* the code frame has just shown it */
        if (i == 0)
            flow_paragraph(flow);
        flow_write(flow, ROLE_MUTED, "at ");
        flow_hang(flow);
        if (frame->function)
            flow_print(flow, ROLE_TEXT, "%s ", frame->function);
        write_place(flow, tree, frame->place);
        flow_break(flow);
    }
}

static void write_explanation_line(LineKind kind, const char *text, gpointer data)
{
    static const Role roles[] = {
        [LINE_FINDING] = ROLE_WARNING,  [LINE_HEADING] = ROLE_ACCENT,
        [LINE_PLACE] = ROLE_LOCATION,   [LINE_REMOVED] = ROLE_DIFF_REMOVED,
        [LINE_ADDED] = ROLE_DIFF_ADDED, [LINE_TEXT] = ROLE_TEXT,
        [LINE_REMARK] = ROLE_MUTED,
    };
    Flow *flow = data;
    if (kind <= LINE_HEADING)
        flow_paragraph(flow);
    flow->indent = strchr("+- ", *text) ? 2 : 0;
    flow_styled(flow, flow->pen.theme->styles[roles[kind]], text, -1);
    flow_break(flow);
}

static void write_explanation(Flow *flow, const Subject *subject, Section sections)
{
    explanation_lay_out(subject->explanation, sections, tree_cwd(subject->tree),
                        write_explanation_line, flow);
}

static void write_failure(Flow *flow, const Tree *tree, const Failure *failure)
{
    write_message(flow, failure, message_tail(failure));
    if (failure->diff) {
        flow_paragraph(flow);
        diff_write(flow, failure->diff);
    }
    if (failure->place.file) {
        flow_paragraph(flow);
        write_place(flow, tree, failure->place);
        flow_break(flow);
    }
    if (failure->excerpt && *failure->excerpt)
        write_excerpt(flow, failure);
}

static void write_message_tail(Flow *flow, const Failure *failure)
{
    const char *tail = message_tail(failure);
    if (*tail) {
        flow_paragraph(flow);
        flow_write(flow, ROLE_ACCENT, "The rest of the message");
        flow_break(flow);
        write_lines(flow, tail + strspn(tail, "\n"), ROLE_TEXT);
    }
}

static void write_outcome(Flow *flow, const Node *node)
{
    static const char *const sentences[] = {
        [STATE_NOT_RUN] = "Not run yet",
        [STATE_QUEUED] = "Waiting for a process",
        [STATE_RUNNING] = "Running",
        [STATE_PASSED] = "Passed",
        [STATE_FAILED] = "Failed",
        [STATE_SKIPPED] = "Skipped",
        [STATE_TODO] = "Still to be written",
        [STATE_STALE] = "Stale: the last result may no longer hold",
        [STATE_FLAKY] = "Flaky: passed",
    };
    const Result *result = &node->result;
    NodeState state = node_state(node);
    flow_write(flow, (Role)state, sentences[state]);
    if (state == STATE_FLAKY && result->attempts > 1)
        flow_print(flow, (Role)state, " on attempt %u", result->attempts);
    if (state == STATE_PASSED || state == STATE_FLAKY)
        flow_print(flow, ROLE_TEXT, " in %s", duration_text(result->duration_ms).text);
    if (result->assertions)
        flow_print(flow, ROLE_TEXT, ", %u assertion%s", result->assertions,
                   text_plural(result->assertions));
    if (result->note)
        flow_print(flow, ROLE_TEXT, ": %s", result->note);
    flow_break(flow);
}

static void write_phases(Flow *flow, const Node *file)
{
    const FileInfo *info = file->file;
    double tests_ms = file->result.duration_ms - info->start_ms - info->import_ms;
    if (info->start_ms + info->import_ms > 0)
        flow_print(flow, ROLE_TEXT, ": start %s, imports %s, tests %s",
                   duration_text(info->start_ms).text, duration_text(info->import_ms).text,
                   duration_text(tests_ms).text);
}

static void write_summary(Flow *flow, const Tree *tree, const Node *node)
{
    flow_paragraph(flow);
    if (node->kind >= NODE_TEST) {
        write_outcome(flow, node);
    } else if (node_is_step(node)) {
        flow_write(flow, ROLE_MUTED,
                   "A step of the test script; `perch config` says why. Enter runs it again.");
        flow_break(flow);
    } else if (node_child_count(node) == 0) {
        flow_write(flow, ROLE_MUTED, "Its tests are listed once it has run.");
        flow_break(flow);
    } else {
        if (flow_is_in_view(flow))
            tally_draw(&flow->pen, &node->tally);
        flow_break(flow);
    }
    if (node->file && node->run && !node_is_step(node)) {
        flow_print(flow, ROLE_TEXT, "Took %s on the %s runner",
                   duration_text(node->result.duration_ms).text, node->file->runner);
        write_phases(flow, node);
        flow_break(flow);
    } else if (node->kind > NODE_FILE) {
        write_place(flow, tree, node_place(node));
        flow_break(flow);
    }
}

static void write_output(Flow *flow, const Node *node)
{
    if (!node->output || node->output->len == 0)
        return;
    flow_paragraph(flow);
    flow_print(flow, ROLE_ACCENT, "%s Output", flow->pen.theme->glyphs[GLYPH_OUTPUT]);
    flow_break(flow);
    flow->coloured = TRUE;
    flow_block(flow, ROLE_TEXT, node->output->str);
    flow->coloured = FALSE;
}

static void write_why(Flow *flow, const Tree *tree, const Node *node)
{
    const Node *file = node_file(node);
    flow_paragraph(flow);
    if (!scope_reaches(tree, node))
        flow_write(flow, ROLE_MUTED, "Outside the scope, so saves do not run it");
    else if (file && file->file->reason && node->tally.stale == 0)
        flow_print(flow, ROLE_MUTED, "Ran because %s", file->file->reason);
    if (file && file->file->lead && node->tally.stale == 0) {
        flow_break(flow);
        flow_print(flow, ROLE_MUTED, "Ran first because %s", file->file->lead);
    }
}

static void write_details(Flow *flow, gconstpointer data)
{
    const Subject *subject = data;
    const Node *node = subject->node;
    write_title(flow, node);
    if (!node_is_failure(node))
        write_summary(flow, subject->tree, node);
    if (result_has_flipped(&node->result) && !json_get(subject->explanation, "finding")) {
        flow_print(flow, ROLE_FLAKY, "Flaky: failed %u of %u runs with no change",
                   node->result.failed_runs, node->result.runs);
        flow_break(flow);
    }
    write_explanation(flow, subject, SECTION_FINDING);
    const GPtrArray *failures = node->result.failures;
    guint count = failures ? MIN(failures->len, MAX_FAILURES) : 0;
    for (guint i = 0; i < count; i++) {
        write_failure(flow, subject->tree, failures->pdata[i]);
        if (i == 0)
            write_explanation(flow, subject, SECTION_VALUES);
        write_frames(flow, subject->tree, failures->pdata[i]);
    }
    write_output(flow, node);
    write_explanation(flow, subject, SECTION_CHANGES);
    for (guint i = 0; i < count; i++)
        write_message_tail(flow, failures->pdata[i]);
    write_why(flow, subject->tree, node);
}

static const char *title_for(const Node *node)
{
    if (!node_is_failure(node))
        return "Details";
    return node->freshness == FRESHNESS_CURRENT ? "Failure" : "Failure, from an earlier run";
}

void details_draw(Details *details, const Screen *screen, const Node *node, Rect frame,
                  gboolean focused)
{
    const Theme *theme = screen->theme;
    Pane *pane = &details->pane;
    pane_open(pane, theme, frame, title_for(node), focused);
    if (!node || node->id != details->node)
        pane->top = pane->count = 0;
    if (!node)
        return;
    details->node = node->id;
    flow_draw(pane, theme, write_details,
              &(Subject){screen->tree, node, screen_describe(screen, node)});
    pane_close(pane, theme, NULL);
}

static void write_note(Flow *flow, gconstpointer note)
{
    flow_block(flow, ROLE_TEXT, note);
}

void details_draw_note(Details *details, const Theme *theme, const char *note, Rect frame,
                       gboolean focused)
{
    pane_open(&details->pane, theme, frame, "Details", focused);
    flow_draw(&details->pane, theme, write_note, note);
    pane_close(&details->pane, theme, NULL);
}
