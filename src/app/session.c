/* Joins the loop to the screen or to the reporters, until it finishes. */

#include <glib-unix.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "app/commands.h"
#include "app/coverage_output.h"
#include "app/probara.h"
#include "app/reads.h"
#include "app/serving.h"
#include "base/error.h"
#include "base/wait.h"
#include "control/panel.h"
#include "loop/loop.h"
#include "report/report.h"
#include "ui/screen.h"

enum {
    EXIT_HUNG_UP = 129,
    EXIT_BROKEN_PIPE = 141
};

typedef struct {
    gboolean watching, lists_reads;
    int color;
    Loop *loop;
    Screen *screen; /* may be NULL */
    Report *report; /* may be NULL */
    Panel *panel;
    Server *server;       /* NULL in a single run */
    ProbaraLink *probara; /* may be NULL */
    CoverageOutput *coverage;
    GError *coverage_error;

    RunEnd last_run; /* for the report after the screen; its text is owned */
    gboolean has_run;

    gboolean is_signalled, finished;
    Verdict verdict; /* its note is owned */
} Session;

static void on_event(const Event *event, gpointer data)
{
    Session *session = data;
    if (event->kind == EVENT_RUN_END) {
        g_free((char *)session->last_run.cache);
        session->last_run = event->run_end;
        session->last_run.cache = g_strdup(event->run_end.cache);
        session->has_run = TRUE;
    }
    if (session->coverage && !session->coverage_error)
        coverage_output_handle(session->coverage, event, &session->coverage_error);
    if (session->probara)
        probara_link_handle(session->probara, event);
    panel_handle(session->panel, event);
    if (session->screen)
        screen_handle(session->screen, event);
    if (session->report && !event->screen_only && !session->finished)
        report_handle(session->report, event, NULL); /* is_over looks for an error */
    if (session->server)
        server_handle(session->server, event);
}

static void on_config(const Config *config, gpointer data)
{
    Session *session = data;
    g_autoptr(GError) error = NULL;
    if (session->screen && !screen_configure(session->screen, config, &error))
        on_event(&(Event){EVENT_LOG, .text = error->message, .level = LOG_WARNING}, session);
}

static void on_finished(const Verdict *verdict, gpointer data)
{
    Session *session = data;
    session->verdict = *verdict;
    session->verdict.note = g_strdup(verdict->note);
    session->finished = TRUE;
}

static void on_command(const Command *command, gpointer data)
{
    Session *session = data;
    g_autoptr(GError) error = NULL;
    if (!loop_command(session->loop, command, &error) && session->screen)
        screen_handle(session->screen,
                      &(Event){EVENT_LOG, .text = error->message, .level = LOG_NOTICE});
}

static const cJSON *describe(const Node *test, gpointer session)
{
    return loop_describe(((Session *)session)->loop, test);
}

static GArray *list_changed_lines(const char *path, gpointer session)
{
    return loop_list_changed_lines(((Session *)session)->loop, path);
}

static void on_server_message(const cJSON *message, gpointer session)
{
    panel_receive(((Session *)session)->panel, message);
}

static void show_on_page(const cJSON *view, gpointer session)
{
    loop_tell_server(((Session *)session)->loop, view);
}

static gboolean abort_for_signal(Session *session, int code)
{
    session->is_signalled = TRUE;
    loop_abort(session->loop, (ExitCode)code);
    return G_SOURCE_CONTINUE;
}

static gboolean on_interrupt(gpointer session)
{
    return abort_for_signal(session, EXIT_INTERRUPTED);
}

static gboolean on_hang_up(gpointer session)
{
    return abort_for_signal(session, EXIT_HUNG_UP);
}

static gboolean on_terminate(gpointer data)
{
    Session *session = data;
    if (!session->watching)
        return abort_for_signal(session, EXIT_TERMINATED);
    session->is_signalled = TRUE;
    loop_command(session->loop, &(Command){COMMAND_FINISH}, NULL);
    return G_SOURCE_CONTINUE;
}

/* An idle watch writes nothing, and would never learn that its reader has gone. */
static gboolean on_output_closed(int fd, GIOCondition condition, gpointer data)
{
    loop_abort(((Session *)data)->loop, (ExitCode)EXIT_BROKEN_PIPE);
    return G_SOURCE_CONTINUE;
}

static gboolean wants_screen(const Config *config)
{
    gboolean may = config->command ? strcmp(config->command, "watch") == 0 && !*config->reporters
                                   : !config->ci && report_needs_no_terminal(config->reporters);
    return may && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
}

static Verdict judge(char **note, gpointer session)
{
    return loop_judge(((Session *)session)->loop, note);
}

static gboolean open_output(Session *session, gboolean has_screen, GError **error)
{
    const Config *config = loop_config(session->loop);
    const Tree *tree = loop_tree(session->loop);
    if (*config->reporters || !(has_screen || session->lists_reads)) {
        const ReportOptions options = {config->reporters,        config->color,
                                       session->watching,        config->slow_ms,
                                       config->reporter_options, has_screen};
        session->report = report_new(&options, tree, error);
        if (!session->report)
            return FALSE;
        if (session->lists_reads && report_owns_stdout(session->report))
            return perch_fail(error, PERCH_ERROR_USAGE,
                              "`perch reads` and a reporter would both write to stdout\n"
                              "Give the reporter a file, as in --reporter NAME=FILE.");
    }
    gboolean is_taken = session->report && report_owns_stdout(session->report);
    TablePlace place = is_taken ? TABLE_ON_STDERR : TABLE_ON_STDOUT;
    session->coverage =
        coverage_output_new(session->loop, has_screen ? TABLE_AFTER_SCREEN : place, error);
    if (!session->coverage)
        return FALSE;
    if (has_screen)
        session->screen = screen_new(
            config, tree, &(ScreenHooks){on_command, judge, describe, list_changed_lines, session},
            error);
    return !has_screen || session->screen;
}

static gboolean is_over(gpointer data)
{
    Session *session = data;
    if (session->coverage_error || (session->report && !report_check(session->report, NULL)))
        loop_abort(session->loop, EXIT_USAGE);

    /* `Q` may come to its end while the user is in an editor. */
    gboolean is_in_editor = session->screen && screen_is_lent(session->screen);
    return session->finished && (session->is_signalled || !is_in_editor);
}

static void run_to_end(Session *session)
{
    if (session->probara)
        probara_link_start(session->probara, session->loop);
    wait_until(is_over, session, NULL);
}

static int conclude(Session *session, GError **error)
{
    const Verdict *verdict = &session->verdict;
    gboolean is_stdout_free = !session->report || !report_owns_stdout(session->report);
    gboolean had_screen = session->screen || (panel_has_finished(session->panel) && is_stdout_free);
    g_clear_pointer(&session->screen, screen_free);
    g_autoptr(GError) problem = g_steal_pointer(&session->coverage_error);
    if (!problem && verdict->exit_code <= EXIT_STALE)
        coverage_output_close(session->coverage, &problem);
    if (session->report)
        report_finish(session->report, verdict, problem ? NULL : &problem);
    if (problem) {
        if (g_error_matches(problem, G_FILE_ERROR, G_FILE_ERROR_PIPE))
            return EXIT_BROKEN_PIPE;
        g_propagate_error(error, g_steal_pointer(&problem));
        return EXIT_USAGE;
    }
    if (verdict->exit_code == EXIT_USAGE) {
        perch_fail(error, PERCH_ERROR_CONFIG, "%s", verdict->note);
    } else if (had_screen && verdict->exit_code <= EXIT_STALE) {
        report_print_closing(loop_tree(session->loop), verdict,
                             session->has_run ? &session->last_run : NULL, session->color);
    } else if (session->lists_reads && verdict->exit_code <= EXIT_STALE) {
        reads_print(session->loop, verdict);
    }
    return (int)verdict->exit_code;
}

int command_test(Config *config, const Invocation *invocation, GError **error)
{
    gboolean has_screen = wants_screen(config);
    Session session = {
        .watching = has_screen || g_strcmp0(config->command, "watch") == 0,
        .lists_reads = g_strcmp0(config->command, "reads") == 0,
        .color = config->color,
    };
    /* A background job stops here until it has the terminal, while a signal can still end it. */
    if (has_screen)
        tcdrain(STDIN_FILENO);
    session.probara = session.lists_reads ? NULL : probara_link_new();
    const guint signals[] = {
        g_unix_signal_add_full(G_PRIORITY_HIGH, SIGINT, on_interrupt, &session, NULL),
        g_unix_signal_add_full(G_PRIORITY_HIGH, SIGTERM, on_terminate, &session, NULL),
        g_unix_signal_add_full(G_PRIORITY_HIGH, SIGHUP, on_hang_up, &session, NULL),
    };
    LoopOptions options = {
        .argv = invocation->argv,
        .watching = session.watching,
        .interactive = has_screen,
        .started_us = invocation->started_us,
        .on_event = on_event,
        .on_config = on_config,
        .on_server_message = on_server_message,
        .on_finished = on_finished,
        .data = &session,
    };
    if (session.probara)
        probara_link_configure(session.probara, &options);
    session.loop = loop_new(config, &options);
    session.panel = panel_new(loop_tree(session.loop),
                              &(PanelHooks){show_on_page, on_command, judge, &session});

    gboolean is_open = open_output(&session, has_screen, error);
    if (is_open && session.watching) {
        session.server = serving_start(session.loop, invocation->argv);
        is_open = session.server ||
                  perch_fail(error, PERCH_ERROR_USAGE, "Another perch is watching here.");
    }
    guint output =
        session.watching && !has_screen
            ? g_unix_fd_add(STDOUT_FILENO, G_IO_ERR | G_IO_HUP, on_output_closed, &session)
            : 0;
    if (is_open)
        run_to_end(&session);
    g_clear_handle_id(&output, g_source_remove);
    for (gsize i = 0; i < G_N_ELEMENTS(signals); i++)
        g_source_remove(signals[i]); /* from here Ctrl-C waits for no reporter or teardown */
    int code = is_open ? conclude(&session, error) : EXIT_USAGE;
    g_clear_pointer(&session.report, report_free);
    g_clear_pointer(&session.coverage, coverage_output_free);
    if (session.probara)
        probara_link_finish(session.probara, session.verdict.exit_code);
    g_clear_pointer(&session.probara, probara_link_free);
    panel_free(session.panel);
    g_clear_pointer(&session.server, server_free);
    loop_free(session.loop);
    g_free((char *)session.verdict.note);
    g_free((char *)session.last_run.cache);
    return code;
}
