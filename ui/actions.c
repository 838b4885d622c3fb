#include "ui/actions.h"

#include "event/command.h"
#include "ui/handlers.h"
#include "ui/scoping.h"

enum {
    IN_LISTS = IN_TESTS | IN_CAUSES,
    IN_PAGES = IN_LISTS | IN_OUTPUT | IN_COVERAGE,
    IN_READING = IN_PAGES | IN_MENU | IN_HELP | IN_UPDATE,
    IN_ALL = IN_READING | IN_SEARCH | IN_SCOPE_BOX,
};

/* clang-format off */
const Action actions[] = {
    {"scope", "/", IN_LISTS, act_open, OPEN_SCOPE_BOX, "Search for a file, suite or test to scope to",
     .hint = "scope", .hint_contexts = IN_TESTS, .section = "Scope"},
    {"run-this", "Enter", IN_TESTS, act_run_this, 0, "Scope to this row and run it now",
     .hint = "run this"},
    {"toggle-scope", "Space", IN_TESTS, act_toggle_scope, 0,
     "Add this row to the scope, or take it out"},
    {"all", "a", IN_PAGES, act_clear_scope, 0, "All tests: clear the scope and the patterns",
     .hint = "all", .hint_contexts = IN_TESTS, .applies = is_narrowed},
    {"previous-scope", "Backspace", IN_PAGES, act_previous_scope, 0, "Go back to the scope before"},

    {"cancel", "x", IN_PAGES, act_send, COMMAND_CANCEL,
     "Cancel the run, letting teardown finish; again, kill it",
     .hint = "cancel", .applies = is_running, .section = "Running"},
    {"run", "r", IN_PAGES, act_send, COMMAND_RUN, "Run the scope, changed or not",
     .hint = "run", .hint_contexts = IN_TESTS},
    {"run-pending", "R", IN_PAGES, act_send, COMMAND_RUN_PENDING, "Run what failed or is stale"},
    {"repeat", "!", IN_PAGES, act_send, COMMAND_REPEAT, "Run the scope again and again, until a test fails"},
    {"auto-rerun", "w", IN_PAGES, act_toggle, COMMAND_SET_AUTO_RERUN,
     "Auto-rerun on or off; off, saves only mark tests stale"},
    {"target", "t", IN_PAGES, act_send, COMMAND_SET_TARGET, "Next target: node, browser, worker, workerd"},
    {"focus", "F", IN_PAGES, act_toggle, COMMAND_SET_FOCUS,
     "Focus on failures: rerun just those, the rest once they pass"},
    {"debug", "d", IN_LISTS, act_debug, 0, "Debug this test: wait for an inspector"},
    {"reload", "", IN_PAGES, act_send, COMMAND_RELOAD, "Restart the runners, find files again, run",
     .menu = "Reload tests"},
    {"clear-results", "", IN_PAGES, act_send, COMMAND_CLEAR_RESULTS, "Forget every result",
     .menu = "Clear results"},

    {"show-cause", "Enter", IN_CAUSES, act_accept, 0, "Among causes, go to the failure in the tree",
     .hint = "go to test", .section = "Failures"},
    {"update", "u", IN_TESTS, act_open, OPEN_UPDATE,
     "Update this row's snapshots, after showing what changes",
     .hint = "update", .applies = shows_snapshot_failure},
    {"explain", "i", IN_LISTS, act_explain, 0,
     "Explain the failure: the edit that broke it, the values, or the test that pollutes it",
     .hint = "explain", .applies = has_failed_tests},
    {"failed-only", "f", IN_TESTS, act_failed_only, 0, "Failed only: hide what passed or was skipped",
     .hint = "failed only"},
    {"edit", "e", IN_LISTS | IN_COVERAGE, act_edit, 0, "Open the editor at the failing line, or at the test",
     .hint = "edit"},
    {"next-failure", "n", IN_TESTS, act_step_failure, 1, "Next failure",
     .hint = "next failure", .applies = has_failures},
    {"previous-failure", "N", IN_TESTS, act_step_failure, -1, "Previous failure"},
    {"causes", "b", IN_PAGES, act_open, OPEN_CAUSES, "Failures grouped by cause",
     .hint = "causes", .hint_contexts = IN_TESTS, .applies = has_failures},
    {"copy", "y", IN_LISTS, act_copy, 0, "Copy the failure",
     .hint = "copy", .applies = has_failures},
    {"update-confirm", "Enter", IN_UPDATE, act_accept, 0, "Confirm that update", .hint = "update"},

    {"coverage", "c", IN_PAGES, act_open, OPEN_COVERAGE, "Files by coverage, and their uncovered lines",
     .hint = "coverage", .hint_contexts = IN_TESTS, .applies = has_coverage, .section = "Views"},
    {"next-gap", "n", IN_COVERAGE, act_step_gap, 1, "In the coverage, the next code that did not run",
     .hint = "next gap", .applies = has_coverage},
    {"previous-gap", "N", IN_COVERAGE, act_step_gap, -1, "The one before"},
    {"output", "o", IN_PAGES, act_open, OPEN_OUTPUT, "Console output",
     .hint = "output", .hint_contexts = IN_TESTS},
    {"search", "/", IN_OUTPUT, act_search, 0, "In the output, keep the lines that match",
     .hint = "search"},
    {"search-done", "Enter", IN_SEARCH, act_accept, 0, "Stop typing and keep the search",
     .hint = "done"},
    {"pager", "p", IN_LISTS | IN_OUTPUT, act_page, 0, "Open the output, or the whole failure, in the pager",
     .hint = "pager", .hint_contexts = IN_OUTPUT},
    {"pane", "Tab", IN_LISTS | IN_COVERAGE, act_next_pane, 0, "Switch pane", .hint = "pane"},
    {"log", "L", IN_TESTS, act_toggle_log, 0, "Show or fold the runner log"},
    {"clear-log", "", IN_PAGES, act_clear_log, 0, "Empty the runner log", .menu = "Clear log"},
    {"theme", "", IN_PAGES, act_next_theme, 0, "Next theme", .menu = "Next theme"},
    {"menu", "m", IN_PAGES | IN_MENU, act_open, OPEN_MENU, "Menu",
     .hint = "menu", .hint_contexts = IN_TESTS, .pinned = TRUE},
    {"menu-choose", "Enter", IN_MENU, act_accept, 0, "In the menu, choose the entry",
     .hint = "choose"},
    {"help", "?", IN_READING, act_open, OPEN_HELP, "Help",
     .hint = "help", .hint_contexts = IN_PAGES, .pinned = TRUE},

    {"box-choose", "Enter", IN_SCOPE_BOX, act_accept, 0, "Make the row, or the marked rows, the scope",
     .hint = "set scope", .section = "In the scope box"},
    {"box-run", "Ctrl-R", IN_SCOPE_BOX, act_accept_and_run, 0, "The same, and run it",
     .hint = "set and run"},
    {"box-mark", "Tab", IN_SCOPE_BOX, act_mark, 0, "Mark the row, to choose several",
     .hint = "mark"},

    {"up", "Up k", IN_ALL, act_move, MOTION_UP, "Up", .section = "Moving"},
    {"down", "Down j", IN_ALL, act_move, MOTION_DOWN, "Down"},
    {"page-up", "PgUp", IN_ALL, act_move, MOTION_PAGE_UP, "A page up"},
    {"page-down", "PgDn", IN_ALL, act_move, MOTION_PAGE_DOWN, "A page down"},
    {"half-up", "Ctrl-U", IN_READING, act_move, MOTION_HALF_UP, "Half a page up"},
    {"half-down", "Ctrl-D", IN_READING, act_move, MOTION_HALF_DOWN, "Half a page down"},
    {"first", "Home g", IN_ALL, act_move, MOTION_FIRST, "To the start"},
    {"last", "End G", IN_ALL, act_move, MOTION_LAST, "To the end"},
    {"fold", "Left h", IN_PAGES, act_sideways, -1, "Fold, or go to the parent; in the output, pan"},
    {"unfold", "Right l", IN_PAGES, act_sideways, 1, "Unfold, or go to the first child"},
    {"fold-all", "z", IN_TESTS, act_fold_all, 0, "Fold or unfold all"},
    {"close", "Esc", IN_ALL & ~IN_TESTS, act_back, 0, "Close the view", .hint = "close"},

    {"finish", "q", IN_READING, act_send, COMMAND_FINISH,
     "Finish now: print the scope's report, exit with its code",
     .hint = "finish", .pinned = TRUE, .menu = "Finish", .section = "Finishing"},
    {"run-and-finish", "Q", IN_READING, act_send, COMMAND_RUN_AND_FINISH,
     "Run what is stale in the scope, then finish"},
    {"abort", "Ctrl-C", IN_ALL, act_send, COMMAND_ABORT, "Abort, with exit code 130"},
    {"suspend", "Ctrl-Z", IN_ALL, act_suspend, 0, "Suspend, with the tests and their deadlines"},
    {"redraw", "Ctrl-L", IN_ALL, act_redraw, 0, "Draw the screen again"},
    {NULL},
};
/* clang-format on */

char *actions_manual(void)
{
    GString *text = g_string_new(NULL);
    for (const Action *action = actions; action->name; action++) {
        if (action->section)
            g_string_append_printf(text,
                                   "\n### %s\n\n| Key | Action | Name |\n| --- | --- | --- |\n",
                                   action->section);
        g_auto(GStrv) keys = g_strsplit(action->keys, " ", -1);
        g_string_append(text, *keys ? "| " : "| (menu) ");
        for (char **key = keys; *key; key++)
            g_string_append_printf(text, "`%s` ", *key);
        g_string_append_printf(text, "| %s | `%s` |\n", action->help, action->name);
    }
    return g_string_free(text, FALSE);
}
