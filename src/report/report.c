#include "report/report.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "report/custom.h"
#include "report/destination.h"
#include "report/failures.h"
#include "report/reporter_flags.h"
#include "report/summary.h"
#include "report/ticker.h"
#include "report/workflow.h"
#include "tree/scope.h"

typedef struct {
    const ReporterFlag *flag;
    const Reporter *reporter;    /* NULL for a module */
    Destination *destination;    /* NULL once it has failed */
    TextReporter *text_reporter; /* if the reporter has a style */
    TextBuffer buffer;
} Output;

struct Report {
    ReportOptions options; /* with its own copy of settings */
    const Tree *tree;
    GPtrArray *flags;
    GPtrArray *outputs, *modules;  /* Output; the second borrows those that have no reporter */
    const TextStyle *stdout_style; /* NULL unless stdout has text for people */
    gboolean stdout_has_format;
    Custom *custom;
    Ticker *ticker;
    GError *error; /* the first */

    gboolean is_closed; /* a verdict has been reported, and no run has started since */
    Verdict verdict;    /* that one, with its own copy of note */
    gboolean has_run;   /* one has ended since */
    RunEnd run;         /* the last, with its own copy of cache */
};

static void output_free(gpointer data)
{
    Output *output = data;
    g_clear_pointer(&output->destination, destination_free);
    g_clear_pointer(&output->text_reporter, text_reporter_free);
    g_string_free(output->buffer.text, TRUE);
    g_free(output);
}

void report_free(Report *report)
{
    if (!report)
        return;
    g_clear_pointer(&report->custom, custom_free);
    ticker_free(report->ticker);
    g_ptr_array_unref(report->modules);
    g_ptr_array_unref(report->outputs);
    g_clear_pointer(&report->flags, g_ptr_array_unref);
    g_strfreev((char **)report->options.settings);
    g_clear_error(&report->error);
    g_free((char *)report->verdict.note);
    g_free((char *)report->run.cache);
    g_free(report);
}

static void note_error(GError *error, gpointer data)
{
    Report *report = data;
    if (report->error)
        g_error_free(error);
    else
        report->error = error;
}

/* With commit, what the output's file has been given so far replaces it. */
static void flush(Report *report, Output *output, gboolean commit)
{
    GString *text = output->buffer.text;
    GError *error = NULL;
    /* A format for programs stays exact, and a module may mean its commands. */
    if (output->text_reporter && output->destination && !destination_is_file(output->destination))
        workflow_defuse(text);
    if (!output->flag->path)
        ticker_make_way(report->ticker, text->str);
    if (output->destination &&
        ((text->len > 0 && !destination_write(output->destination, text, &error)) ||
         (commit && !destination_commit(output->destination, &error)))) {
        g_clear_pointer(&output->destination, destination_free);
        note_error(error, report);
    }
    g_string_truncate(text, 0);
}

static void print_to_stderr(const char *text, gpointer data)
{
    Report *report = data;
    ticker_make_way(report->ticker, text);
    if (!report->options.has_screen)
        (void)fputs(text, stderr);
}

static void print_aside(Report *report, const char *label, const char *text)
{
    g_autofree char *plain = text_plain(text);
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "perch: %s%s\n", label, plain);
    workflow_defuse(line);
    print_to_stderr(line->str, report);
}

static void on_module_printed(guint index, const char *text, gpointer data)
{
    Report *report = data;
    Output *output = index < report->modules->len ? report->modules->pdata[index] : NULL;
    if (!output || (!output->flag->path && report_owns_stdout(report))) {
        print_to_stderr(text, report);
        return;
    }
    g_string_append(output->buffer.text, text);
    flush(report, output, FALSE);
}

/* A single run's file waits for the end of the process, as its reporter may yet fail. */
static void on_modules_caught_up(gpointer data)
{
    Report *report = data;
    for (guint i = 0; report->options.watching && i < report->modules->len; i++) {
        Output *output = report->modules->pdata[i];
        flush(report, output, output->destination && destination_has_draft(output->destination));
    }
}

static gboolean start_modules(Report *report, GError **error)
{
    static const CustomHooks hooks = {on_module_printed, print_to_stderr, on_modules_caught_up,
                                      note_error};
    if (report->modules->len == 0)
        return TRUE;
    g_autofree char **names = g_new0(char *, report->modules->len + 1);
    for (guint i = 0; i < report->modules->len; i++)
        names[i] = ((const Output *)report->modules->pdata[i])->flag->name;
    report->custom = custom_start(names, &report->options, report->tree, &hooks, report, error);
    return report->custom != NULL;
}

static gboolean add_output(Report *report, const ReporterFlag *flag, GError **error)
{
    const Reporter *reporter = flag->reporter;
    const TextStyle *style = reporter ? reporter->style : NULL;
    Output *output = g_new(Output, 1);
    *output = (Output){
        flag, reporter, destination_open(flag->name, flag->path, reporter && reporter->log, error),
        style ? text_reporter_new(style) : NULL,
        (flag->path ? buffer_for_file : buffer_for_stdout)(report->tree, &report->options)};
    g_ptr_array_add(report->outputs, output);
    if (!reporter)
        g_ptr_array_add(report->modules, output);
    else if (!flag->path && style)
        report->stdout_style = style;
    else if (!flag->path)
        report->stdout_has_format = TRUE;
    return output->destination != NULL;
}

Report *report_new(const ReportOptions *options, const Tree *tree, GError **error)
{
    g_autoptr(Report) report = g_new(Report, 1);
    *report = (Report){*options, tree, reporter_flags_read(options, error),
                       g_ptr_array_new_with_free_func(output_free), g_ptr_array_new()};
    report->options.settings = g_strdupv((char **)options->settings);
    if (!report->flags)
        return NULL;
    for (guint i = 0; i < report->flags->len; i++) {
        if (!add_output(report, report->flags->pdata[i], error))
            return NULL;
    }
    g_autofree char *doubt = reporter_flags_doubt(report->flags, options);
    if (doubt)
        print_aside(report, "warning: ", doubt);
    report->ticker = ticker_new(tree, &report->options,
                                report->stdout_style ? report->stdout_style->picture : NULL);
    return start_modules(report, error) ? g_steal_pointer(&report) : NULL;
}

gboolean report_needs_no_terminal(char *const *reporters)
{
    for (; *reporters; reporters++) {
        if (!strchr(*reporters, '='))
            return FALSE;
    }
    return TRUE;
}

gboolean report_owns_stdout(const Report *report)
{
    return report->stdout_has_format && !report->stdout_style;
}

static gboolean is_news(const Report *report, const Verdict *verdict)
{
    const Verdict *last = &report->verdict;
    return !report->is_closed || report->has_run || last->exit_code != verdict->exit_code ||
           g_strcmp0(last->note, verdict->note) != 0 ||
           last->tally.passed != verdict->tally.passed ||
           last->tally.failed != verdict->tally.failed ||
           last->tally.stale != verdict->tally.stale ||
           tally_total(&last->tally) != tally_total(&verdict->tally) ||
           last->tally.steps_stale != verdict->tally.steps_stale ||
           last->outside.stale != verdict->outside.stale;
}

static void close_outputs(Report *report, const Verdict *verdict, gboolean only_files)
{
    g_autoptr(ResultList) list = NULL;
    for (guint i = 0; i < report->outputs->len; i++) {
        Output *output = report->outputs->pdata[i];
        if (!output->reporter || output->reporter->log || (only_files && !output->flag->path))
            continue;
        if (output->text_reporter) {
            text_reporter_close(output->text_reporter, &output->buffer, verdict,
                                report->has_run ? &report->run : NULL);
        } else {
            list = list ? list : result_list_new(report->tree, verdict, &report->run);
            output->reporter->print(list, &output->buffer);
        }
        flush(report, output, TRUE);
    }
    g_free((char *)report->verdict.note);
    report->verdict = *verdict;
    report->verdict.note = g_strdup(verdict->note);
    report->is_closed = TRUE;
    report->has_run = FALSE;
}

/* A green file, of this watch or of an earlier perch, must not outlast its results. */
static void withdraw_green(Report *report, const Event *event)
{
    if (!report->options.watching || report->verdict.exit_code != EXIT_GREEN ||
        (event->kind != EVENT_RUN_START && (event->kind != EVENT_TREE || !report->is_closed)))
        return;
    const Tally tally = scope_tally(report->tree);
    if (event->kind == EVENT_RUN_START || tally.stale > 0)
        close_outputs(report,
                      &(Verdict){tally, .exit_code = EXIT_STALE,
                                 .note = "The results are not yet those of the last save."},
                      TRUE);
}

static void follow_runs(Report *report, const Event *event)
{
    withdraw_green(report, event);
    if (event->kind == EVENT_RUN_START) {
        report->is_closed = FALSE;
    } else if (event->kind == EVENT_RUN_END) {
        g_free((char *)report->run.cache);
        report->run = event->run_end;
        report->run.cache = g_strdup(event->run_end.cache);
        report->has_run = TRUE;
    } else if (event->kind == EVENT_IDLE && is_news(report, &event->verdict)) {
        if (event->verdict.note && !report->stdout_style)
            print_aside(report, "", event->verdict.note);
        close_outputs(report, &event->verdict, FALSE);
    }
}

gboolean report_handle(Report *report, const Event *event, GError **error)
{
    ticker_handle(report->ticker, event);
    if (event->kind == EVENT_LOG && event->level != LOG_DETAIL)
        print_aside(report, event->level == LOG_WARNING ? "warning: " : "", event->text);
    if (event->kind == EVENT_WAIT && event->text)
        print_aside(report, "", event->text);
    /* First, so that whoever reads `idle` in the events finds the files written. */
    follow_runs(report, event);

    for (guint i = 0; i < report->outputs->len; i++) {
        Output *output = report->outputs->pdata[i];
        if (output->text_reporter)
            text_reporter_handle(output->text_reporter, &output->buffer, event);
        else if (output->reporter && output->reporter->log)
            output->reporter->log(event, &output->buffer);
        flush(report, output, FALSE);
    }
    if (report->custom)
        custom_handle(report->custom, event);
    return report_check(report, error);
}

gboolean report_check(const Report *report, GError **error)
{
    if (report->error)
        g_propagate_error(error, g_error_copy(report->error));
    return report->error == NULL;
}

gboolean report_finish(Report *report, const Verdict *verdict, GError **error)
{
    g_clear_pointer(&report->ticker, ticker_free);
    /* Left alone, the file of an earlier run would pass for this one's. */
    gboolean has_ended = verdict->exit_code != EXIT_USAGE && verdict->exit_code <= EXIT_STALE;
    if (!report->is_closed || (has_ended && is_news(report, verdict))) {
        Verdict last = *verdict;
        last.note = last.note || has_ended ? last.note : "The run was cut short.";
        close_outputs(report, &last, TRUE);
    }
    if (report->custom && custom_finish(report->custom)) {
        on_modules_caught_up(report);
        for (guint i = 0; !report->options.watching && i < report->modules->len; i++)
            flush(report, report->modules->pdata[i], TRUE);
    }
    return report_check(report, error);
}

void report_print_closing(const Tree *tree, const Verdict *verdict, const RunEnd *last_run,
                          int color)
{
    const ReportOptions options = {.color = color};
    TextBuffer buffer = buffer_for_stdout(tree, &options);
    g_autoptr(GString) text = buffer.text;
    g_autoptr(GPtrArray) failures = failures_in_scope(tree);
    for (guint i = 0; i < failures->len; i++)
        failures_print(&buffer, failures->pdata[i], i + 1);
    summary_print(&buffer, verdict, last_run);

    g_autofree char *scope = scope_argument(tree);
    if (scope)
        buffer_line(&buffer, INK_PLAIN, "to reopen this scope: perch --scope %s", scope);
    (void)fputs(text->str, stdout);
    (void)fflush(stdout);
}
