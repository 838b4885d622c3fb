#include "ui/handlers.h"

#include <string.h>

#include "event/explanation.h"
#include "ui/external.h"
#include "ui/failures.h"
#include "ui/state.h"

/* Several terminals drop an OSC 52 sequence of more than 100,000 bytes, and base64 adds a third. */
enum {
    MAX_COPY_BYTES = 74000,

    SNAPSHOT_WORD_BYTES = 200, /* within which a message says that it is about one */
};

void act_open(Screen *screen, int openable)
{
    static const struct {
        View *(*create)(Screen *screen);
        Context context;
        void (*place)(Screen *screen, View *view);
    } views[] = {
        [OPEN_CAUSES] = {causes_view_new, IN_CAUSES, screen_set_page},
        [OPEN_COVERAGE] = {coverage_view_new, IN_COVERAGE, screen_set_page},
        [OPEN_OUTPUT] = {output_view_new, IN_OUTPUT, screen_set_page},
        [OPEN_SCOPE_BOX] = {scope_box_new, IN_SCOPE_BOX, screen_set_popup},
        [OPEN_MENU] = {menu_new, IN_MENU, screen_set_popup},
        [OPEN_HELP] = {help_new, IN_HELP, screen_set_popup},
        [OPEN_UPDATE] = {update_box_new, IN_UPDATE, screen_set_popup},
    };
    gboolean is_open = screen_top_view(screen)->context == views[openable].context;
    views[openable].place(screen, is_open ? NULL : views[openable].create(screen));
}

void act_back(Screen *screen, int unused)
{
    View *view = screen_top_view(screen);
    if (view->class->back && view->class->back(view))
        return;
    if (screen->popup)
        screen_set_popup(screen, NULL);
    else
        screen_set_page(screen, NULL);
}

void act_send(Screen *screen, int command)
{
    screen_send(screen, (CommandKind)command);
}

void act_toggle(Screen *screen, int command)
{
    gboolean is_on = command == COMMAND_SET_FOCUS ? screen->mode.focus : screen->mode.auto_rerun;
    screen->hooks.send(&(Command){(CommandKind)command, .on = !is_on}, screen->hooks.data);
}

void act_move(Screen *screen, int motion)
{
    View *view = screen_top_view(screen);
    view->class->move(view, (Motion)motion);
}

void act_sideways(Screen *screen, int step)
{
    View *view = screen_top_view(screen);
    view->class->sideways(view, step);
}

void act_next_pane(Screen *screen, int unused)
{
    View *view = screen_top_view(screen);
    view->class->next_pane(view);
}

void act_accept(Screen *screen, int unused)
{
    View *view = screen_top_view(screen);
    view->class->accept(view);
}

void act_accept_and_run(Screen *screen, int unused)
{
    act_accept(screen, 0);
    screen_send(screen, COMMAND_RUN);
}

void act_mark(Screen *screen, int unused)
{
    scope_box_mark(screen->popup);
}

void act_search(Screen *screen, int unused)
{
    output_view_search(screen->page);
}

void act_toggle_log(Screen *screen, int unused)
{
    tests_view_toggle_log(screen->tests);
}

void act_clear_log(Screen *screen, int unused)
{
    transcript_clear(&screen->log);
}

void act_failed_only(Screen *screen, int unused)
{
    outline_toggle_failed_only(screen->outline);
}

void act_fold_all(Screen *screen, int unused)
{
    outline_toggle_all(screen->outline);
}

void act_step_failure(Screen *screen, int step)
{
    const Node *failure = failure_beside(screen->tree, outline_current(screen->outline), step);
    if (failure)
        tests_view_show(screen->tests, failure);
    else
        screen_notify(screen, ROLE_TEXT, "There are no failures.");
}

static const Node *subject(Screen *screen)
{
    View *view = screen_top_view(screen);
    return view->class->subject ? view->class->subject(view) : NULL;
}

void act_debug(Screen *screen, int unused)
{
    const Node *node = subject(screen);
    if (!node || !node_file(node)) {
        screen_notify(screen, ROLE_TEXT, "Move to a test, suite or file to debug it.");
        return;
    }
    TestId id = node->kind == NODE_ERROR ? node->parent->id : node->id;
    screen->hooks.send(&(Command){COMMAND_DEBUG, &id, 1}, screen->hooks.data);
}

void act_explain(Screen *screen, int unused)
{
    const Node *node = subject(screen);
    screen->hooks.send(&(Command){COMMAND_EXPLAIN, &(TestId){node ? node->id : 0}, 1},
                       screen->hooks.data);
}

void act_step_gap(Screen *screen, int step)
{
    coverage_view_step(screen_top_view(screen), step);
}

void act_edit(Screen *screen, int unused)
{
    View *view = screen_top_view(screen);
    const Node *node = subject(screen);
    if (view->class->place && view->class->place(view).file)
        external_edit(screen, view->class->place(view));
    else if (node && node_file(node))
        external_edit(screen, node_place(node));
    else
        screen_notify(screen, ROLE_TEXT, "Move to a test, suite or file to edit it.");
}

/* NULL, with a notice, when the subject has not failed. */
static char *subject_report(Screen *screen)
{
    const Node *node = subject(screen);
    if (node_is_failure(node)) {
        g_autofree char *report = failure_report(screen->tree, node);
        g_autofree char *explanation =
            explanation_text(screen_describe(screen, node), tree_cwd(screen->tree));
        return g_strconcat(report, explanation, NULL);
    }
    screen_notify(screen, ROLE_TEXT, "This row has no failure.");
    return NULL;
}

void act_copy(Screen *screen, int unused)
{
    g_autofree char *report = subject_report(screen);
    if (!report)
        return;
    gboolean whole = strlen(report) <= MAX_COPY_BYTES;
    if (!whole)
        *g_utf8_prev_char(report + MAX_COPY_BYTES) = '\0';
    terminal_copy(screen->terminal, report);
    screen_notify(screen, ROLE_TEXT, "Copied %s failure.", whole ? "the" : "the start of the");
}

void act_page(Screen *screen, int unused)
{
    View *view = screen_top_view(screen);
    g_autofree char *text = view->class->text ? view->class->text(view) : subject_report(screen);
    if (text)
        external_page(screen, text);
}

void act_next_theme(Screen *screen, int unused)
{
    g_auto(GStrv) names = theme_names();
    guint count = g_strv_length(names);
    guint current = 0;
    while (current < count && !g_str_equal(names[current], screen->theme->name))
        current++;
    for (guint step = 1; step <= count; step++) {
        g_autoptr(GError) error = NULL;
        Theme *theme = theme_load(names[(current + step) % count], screen->theme->unicode, &error);
        if (!theme) {
            screen_notify(screen, ROLE_WARNING, "%s", error->message);
            continue;
        }
        theme_free(screen->theme);
        screen->theme = theme;
        return;
    }
}

void act_suspend(Screen *screen, int unused)
{
    screen_send(screen, COMMAND_SUSPEND);
    terminal_suspend(screen->terminal);
    screen_send(screen, COMMAND_RESUME);
}

void act_redraw(Screen *screen, int unused)
{
    terminal_invalidate(screen->terminal);
}

gboolean is_running(Screen *screen)
{
    return screen->progress.running || screen->mode.explaining;
}

gboolean has_coverage(Screen *screen)
{
    return screen->coverage && screen->coverage->len > 0;
}

gboolean has_failures(Screen *screen)
{
    return tree_root(screen->tree)->tally.failing > 0;
}

gboolean has_failed_tests(Screen *screen)
{
    const Tally *tally = &tree_root(screen->tree)->tally;
    return tally->failing > tally->steps_failed;
}

gboolean shows_snapshot_failure(Screen *screen)
{
    const Node *node = subject(screen);
    const Failure *failure = node_is_failure(node) ? node_last_failure(node) : NULL;
    return failure &&
           (g_strstr_len(failure->message, SNAPSHOT_WORD_BYTES, "napshot") ||
            (failure->excerpt &&
             strstr(failure->excerpt[failure->place.line - failure->excerpt_line], "napshot(")));
}
