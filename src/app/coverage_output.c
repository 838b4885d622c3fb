#include "app/coverage_output.h"

#include <errno.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/error.h"
#include "base/task.h"
#include "config/load.h"
#include "coverage/store.h"
#include "report/coverage_formats.h"
#include "report/text_buffer.h"

struct CoverageOutput {
    const Loop *loop;
    TablePlace place;
    GPtrArray *coverage; /* the latest; may be NULL */
    gboolean is_written;

    /* Behind the screen. While the task runs, these are its own. */
    Task *task;
    GPtrArray *writing;
    CoverageFormat format;
    GError *error;
};

/* It borrows from config. */
static CoverageFormat format_for(const Config *config, FILE *stream)
{
    struct winsize size = {0};
    gboolean is_terminal = ioctl(fileno(stream), TIOCGWINSZ, &size) == 0;
    gboolean color = buffer_wants_color(config->color, is_terminal);
    return (CoverageFormat){config->coverage_reporters, config->root, config->coverage_dir, color,
                            size.ws_col};
}

gboolean coverage_report(const GPtrArray *coverage, const Config *config, TablePlace place,
                         GError **error)
{
    FILE *stream = place == TABLE_ON_STDERR ? stderr : stdout;
    const CoverageFormat format = format_for(config, stream);
    if (!coverage_check_reporters(format.reporters, error))
        return FALSE;
    g_autofree char *text = coverage_write(coverage, &format, error);
    if (!text || !*text || (fprintf(stream, "\n%s", text) >= 0 && fflush(stream) == 0))
        return text != NULL;
    int cause = errno;
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(cause),
                "The coverage table cannot be printed: %s.", g_strerror(cause));
    return FALSE;
}

/* A config file may hold them for the runs that do have --coverage. */
static gboolean check_flags(const Config *config, GError **error)
{
    static const char *const keys[] = {"coverageThreshold", "coverageReporters", "coverageSrc",
                                       "coverageDir", "erasedCoverageMode"};
    for (gsize i = 0; i < G_N_ELEMENTS(keys) && !config_origin(config, "coverage"); i++) {
        const char *origin = config_origin(config, keys[i]);
        if (origin && g_str_has_prefix(origin, "--"))
            return perch_fail(error, PERCH_ERROR_USAGE,
                              "%s does nothing by itself.\nAdd --coverage.", origin);
    }
    return TRUE;
}

CoverageOutput *coverage_output_new(const Loop *loop, TablePlace place, GError **error)
{
    const Config *config = loop_config(loop);
    if (!check_flags(config, error) || !coverage_check_reporters(config->coverage_reporters, error))
        return NULL;
    return g_memdup2(&(CoverageOutput){loop, place}, sizeof(CoverageOutput));
}

static void end_task(CoverageOutput *output)
{
    g_clear_pointer(&output->task, task_free);
    g_clear_pointer(&output->writing, g_ptr_array_unref);
    g_clear_pointer(&output->format.reporters, g_strfreev);
    g_clear_pointer(&output->format.root, g_free);
    g_clear_pointer(&output->format.dir, g_free);
}

void coverage_output_free(CoverageOutput *output)
{
    end_task(output);
    g_clear_pointer(&output->coverage, g_ptr_array_unref);
    g_clear_error(&output->error);
    g_free(output);
}

static void write_files(gpointer data)
{
    CoverageOutput *output = data;
    g_free(coverage_write(output->writing, &output->format, &output->error));
}

static void start_task(CoverageOutput *output);

static void on_written(gpointer data)
{
    end_task(data);
    start_task(data);
}

static void start_task(CoverageOutput *output)
{
    const CoverageFormat format = format_for(loop_config(output->loop), stdout);
    if (output->task || output->error || output->is_written || !output->coverage ||
        !coverage_has_files(&format))
        return;
    output->is_written = TRUE;
    output->writing = g_ptr_array_ref(output->coverage);
    output->format =
        (CoverageFormat){g_strdupv(format.reporters), g_strdup(format.root), g_strdup(format.dir)};
    output->task = task_start(write_files, on_written, output);
}

static gboolean write_now(CoverageOutput *output, GError **error)
{
    output->is_written = TRUE;
    return coverage_report(output->coverage, loop_config(output->loop), output->place, error);
}

gboolean coverage_output_handle(CoverageOutput *output, const Event *event, GError **error)
{
    if (event->kind == EVENT_COVERAGE) {
        g_clear_pointer(&output->coverage, g_ptr_array_unref);
        output->coverage = event->coverage ? g_ptr_array_ref(event->coverage) : NULL;
        output->is_written = FALSE;
    }
    if (!output->task && output->error) {
        g_propagate_error(error, g_steal_pointer(&output->error));
        return FALSE;
    }
    if (event->kind != EVENT_IDLE || !output->coverage || output->is_written)
        return TRUE;
    if (output->place != TABLE_AFTER_SCREEN)
        return write_now(output, error);
    start_task(output);
    return TRUE;
}

gboolean coverage_output_close(CoverageOutput *output, GError **error)
{
    end_task(output);
    return output->place != TABLE_AFTER_SCREEN || !output->coverage || write_now(output, error);
}

static void count_erased_again(GPtrArray *coverage, const char *mode)
{
    for (guint i = coverage->len; i-- > 0;) {
        const FileCoverage *file = coverage->pdata[i];
        if (!file->is_erased)
            continue;
        FileCoverage *again = file_coverage_new_erased(file->path, mode);
        g_ptr_array_remove_index(coverage, i);
        if (again)
            g_ptr_array_insert(coverage, (int)i, again);
    }
}

int command_coverage_report(Config *config, const Invocation *invocation, GError **error)
{
    g_autoptr(Config) owned = config;
    g_autoptr(GPtrArray) coverage = stored_coverage_load(owned->cache_dir, owned->root);
    if (!coverage) {
        perch_fail(error, PERCH_ERROR_USAGE,
                   "There is no coverage on record.\nRun `perch run --coverage` first.");
        return EXIT_USAGE;
    }
    if (config_origin(owned, "erasedCoverageMode"))
        count_erased_again(coverage, owned->erased_coverage_mode);
    if (!coverage_report(coverage, owned, TABLE_ON_STDOUT, error))
        return EXIT_USAGE;
    g_autofree char *shortfall = coverage_shortfall(coverage, owned->coverage_thresholds);
    if (shortfall)
        (void)fprintf(stderr, "%s\n", shortfall);
    return shortfall ? EXIT_RED : EXIT_GREEN;
}
