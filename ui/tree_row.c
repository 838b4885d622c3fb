#include "ui/tree_row.h"

#include "tree/scope.h"
#include "ui/progress.h"
#include "ui/scoping.h"

enum {
    INDENT = 2,
    MAX_INDENT = 20,
    LEAST_CONTEXT = 7
};

static int indent_of(const Node *node)
{
    int indent = 0;
    for (node = node->parent; node->parent && indent < MAX_INDENT; node = node->parent)
        indent += INDENT;
    return indent;
}

int tree_row_fold_end(const Node *node)
{
    return indent_of(node) + 4;
}

void state_draw(Pen *pen, const Node *node)
{
    NodeState state = node_state(node);
    pen_glyph(pen, (Role)state, (Glyph)state);
    pen_space(pen, 1);
}

void titles_draw(Pen *pen, const Node *node)
{
    if (node->kind <= NODE_FILE) {
        pen_write_tail(pen, ROLE_TEXT, node->title);
        return;
    }
    int spare = pen_room(pen) - pen_measure(pen, node->title);
    if (node->parent->kind > NODE_FILE && spare >= LEAST_CONTEXT) {
        g_autofree char *suites = node_full_title(node->parent, " > ");
        g_autofree char *above = g_strconcat(suites, " > ", NULL);
        int end = pen->end;
        pen->end = pen->x + spare;
        pen_write_tail(pen, ROLE_MUTED, above);
        pen->end = end;
    }
    pen_write(pen, ROLE_TEXT, node->title);
}

static void draw_figure(Pen *pen, const Node *node)
{
    const Tally *tally = &node->tally;
    NodeState state = node_state(node);
    gboolean has_results = tally->stale < tally_total(tally) && !node_is_step(node);
    if (node->kind < NODE_TEST && has_results && state != STATE_STALE) {
        g_autofree char *counts = g_strdup_printf("%u/%u", tally->passed, tally_total(tally));
        pen_write_right(pen, state == STATE_FAILED ? ROLE_FAILED : ROLE_MUTED, counts);
    } else if (result_has_flipped(&node->result) && node->freshness == FRESHNESS_CURRENT) {
        g_autofree char *counts =
            g_strdup_printf("flaky %u/%u", node->result.failed_runs, node->result.runs);
        pen_write_right(pen, ROLE_FLAKY, counts);
    } else if (state == STATE_PASSED || (state == STATE_FAILED && node->kind == NODE_TEST)) {
        pen_write_right(pen, ROLE_MUTED, duration_text(node->result.duration_ms).text);
    } else if (state == STATE_STALE && tally->failing) {
        pen_write_right(pen, ROLE_FAILED, "failed, stale");
    } else if (state != STATE_FAILED) {
        pen_write_right(pen, (Role)state,
                        state == STATE_NOT_RUN ? "not run" : role_name((Role)state));
    }
}

void tree_row_draw(Pen *pen, const Tree *tree, const Outline *outline, const Node *node,
                   gboolean with_runner)
{
    if (scoping_is_marked(tree, node))
        pen_glyph(pen, ROLE_ACCENT, GLYPH_MARK);
    else
        pen_space(pen, 1);
    pen_space(pen, indent_of(node));
    if (node_child_count(node) > 0)
        pen_glyph(pen, ROLE_MUTED,
                  outline_is_unfolded(outline, node) ? GLYPH_UNFOLDED : GLYPH_FOLDED);
    else
        pen_space(pen, 1);
    pen_space(pen, 1);
    state_draw(pen, node);

    draw_figure(pen, node);
    if (node->output && node->output->len)
        pen_write_right(pen, ROLE_ACCENT, pen->theme->glyphs[GLYPH_OUTPUT]);

    Role role =
        node_state(node) == STATE_FAILED && node->kind >= NODE_TEST ? ROLE_FAILED : ROLE_TEXT;
    if (!scope_reaches(tree, node))
        role = ROLE_MUTED;
    gboolean is_path = node->file && !node_is_step(node);
    if (is_path && with_runner)
        pen_write_right(pen, ROLE_MUTED, node->file->runner);
    if (is_path && *node->file->project)
        pen_write_right(pen, ROLE_MUTED, node->file->project);
    (is_path ? pen_write_tail : pen_write)(pen, role, node->title);
}
