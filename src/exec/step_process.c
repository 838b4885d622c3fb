#include "exec/step_process.h"

#include <glib-unix.h>
#include <string.h>
#include <unistd.h>

#include "base/os.h"
#include "event/event.h"
#include "script/helper.h"
#include "script/programs.h"

enum {
    TEARDOWN_DEADLINE_MS = 15000
};

/* A helper that has connected. */
typedef struct {
    StepProcess *process;
    int connection;
    guint source;   /* while its report comes in */
    GString *bytes; /* of that */
    guint call;     /* its index among the calls, once it is one */
} Probe;

struct StepProcess {
    Child *child; /* NULL once it is gone */
    const StepHooks *hooks;
    gpointer data;
    GString *channel; /* what `lead` has said */
    gboolean has_ended, has_failed_call;
    int code;

    /* Of a wrapper. */
    gboolean takes_captured;
    int listener; /* or -1 */
    guint listen_source, deadline_source;
    GPtrArray *probes, *calls;
};

static void probe_free(gpointer data)
{
    Probe *probe = data;
    g_clear_handle_id(&probe->source, g_source_remove);
    close(probe->connection);
    g_string_free(probe->bytes, TRUE);
    g_free(probe);
}

static void answer(Probe *probe, int code)
{
    const unsigned char byte = (unsigned char)code;
    if (write(probe->connection, &byte, 1) != 1)
        g_debug("a probe went before its answer");
    g_ptr_array_remove(probe->process->probes, probe);
}

static void tell(const StepProcess *process)
{
    if (process->hooks)
        process->hooks->moved(process->data);
}

/* A script that reads a runner's output, as a test of a reporter does, needs the real one. */
static gboolean is_wanted(const StepProcess *process, const Report *report)
{
    g_auto(RunnerCall) call = {0};
    return report && (process->takes_captured || !report->is_captured) &&
           runner_call_read(&call, report->words);
}

static gboolean on_report(int connection, GIOCondition condition, gpointer data)
{
    Probe *probe = data;
    StepProcess *process = probe->process;
    if (report_receive(connection, probe->bytes))
        return G_SOURCE_CONTINUE;
    probe->source = 0;
    g_autoptr(Report) report = report_parse(probe->bytes->str, probe->bytes->len);
    if (!is_wanted(process, report)) {
        answer(probe, HELPER_DECLINED);
    } else if (process->deadline_source) {
        answer(probe, EXIT_INTERRUPTED);
    } else {
        probe->call = process->calls->len;
        g_ptr_array_add(process->calls, g_steal_pointer(&report));
        tell(process);
    }
    return G_SOURCE_REMOVE;
}

static gboolean on_connection(int listener, GIOCondition condition, gpointer data)
{
    StepProcess *process = data;
    for (int connection; (connection = os_accept(listener)) >= 0;) {
        Probe *probe = g_new(Probe, 1);
        *probe = (Probe){process, connection, g_unix_fd_add(connection, G_IO_IN, on_report, probe),
                         g_string_new(NULL), G_MAXUINT};
        g_ptr_array_add(process->probes, probe);
    }
    return G_SOURCE_CONTINUE;
}

static void end_all(StepProcess *process)
{
    g_clear_pointer(&process->child, child_free);
    g_clear_handle_id(&process->deadline_source, g_source_remove);
    g_clear_handle_id(&process->listen_source, g_source_remove);
    g_ptr_array_set_size(process->probes, 0);
    if (process->listener >= 0)
        close(process->listener);
    process->listener = -1;
    process->has_ended = TRUE;
}

static void on_received(const char *bytes, gsize length, gpointer data)
{
    StepProcess *process = data;
    LeadReport report;
    if (g_string_append_len(process->channel, bytes, (gssize)length)->len != sizeof report)
        return;
    memcpy(&report, process->channel->str, sizeof report);
    if (!report.has_survivors)
        return; /* it exits, and its output is then whole */
    child_flush_printed(process->child);
    process->code = report.code;
    process->has_ended = TRUE;
    if (process->deadline_source)
        end_all(process);
    tell(process);
}

static void on_printed(const char *bytes, gsize length, gpointer data)
{
    const StepProcess *process = data;
    if (process->hooks)
        process->hooks->printed(bytes, length, process->data);
}

static void on_exited(int code, gpointer data)
{
    StepProcess *process = data;
    process->code = process->has_ended ? process->code : code;
    end_all(process);
    tell(process);
}

StepProcess *step_process_start(const RunnerSettings *settings, Launch *launch, GError **error)
{
    static const ChildHooks hooks = {on_received, on_printed, on_exited};
    StepProcess *process = g_new(StepProcess, 1);
    *process = (StepProcess){.channel = g_string_new(NULL),
                             .takes_captured = (settings->step_traits & STEP_NAMES_RUNNER) != 0,
                             .listener = -1,
                             .probes = g_ptr_array_new_with_free_func(probe_free),
                             .calls = report_list_new()};
    g_autofree char *address = NULL;
    if (settings->kind == PART_WRAPPER)
        process->listener = report_listen(&address, error);
    if (process->listener >= 0) {
        launch->env = report_arm((GStrv)launch->env, address);
        process->listen_source = g_unix_fd_add(process->listener, G_IO_IN, on_connection, process);
    }
    if (!address || process->listener >= 0)
        process->child = child_start(launch, &hooks, process, error);
    if (!process->child)
        g_clear_pointer(&process, step_process_free);
    return process;
}

void step_process_free(StepProcess *process)
{
    end_all(process);
    g_string_free(process->channel, TRUE);
    g_ptr_array_unref(process->probes);
    g_ptr_array_unref(process->calls);
    g_free(process);
}

void step_process_listen(StepProcess *process, const StepHooks *hooks, gpointer data)
{
    process->hooks = hooks;
    process->data = data;
}

/* With G_MAXUINT, any that waits. */
static Probe *find_probe(const StepProcess *process, guint call)
{
    for (guint i = 0; i < process->probes->len; i++) {
        Probe *probe = process->probes->pdata[i];
        if (probe->call != G_MAXUINT && (call == G_MAXUINT || probe->call == call))
            return probe;
    }
    return NULL;
}

StepState step_process_state(const StepProcess *process)
{
    if (!process->child)
        return STEP_GONE;
    if (find_probe(process, G_MAXUINT))
        return STEP_PAUSED;
    return process->has_ended ? STEP_ENDED : STEP_RUNNING;
}

int step_process_code(const StepProcess *process)
{
    return process->code;
}

const GPtrArray *step_process_calls(const StepProcess *process)
{
    return process->calls;
}

void step_process_release(StepProcess *process, guint call, int code)
{
    Probe *probe = find_probe(process, call);
    process->has_failed_call |= probe && code != 0;
    if (probe)
        answer(probe, code);
}

gboolean step_process_has_failed_call(const StepProcess *process)
{
    return process->has_failed_call;
}

static void on_deadline(gpointer data)
{
    StepProcess *process = data;
    process->deadline_source = 0;
    end_all(process);
    tell(process);
}

void step_process_dismiss(StepProcess *process)
{
    if (process->deadline_source)
        return;
    if (process->has_ended || step_process_state(process) != STEP_PAUSED) {
        end_all(process);
        return;
    }
    process->deadline_source = g_timeout_add_once(TEARDOWN_DEADLINE_MS, on_deadline, process);
    for (Probe *probe; (probe = find_probe(process, G_MAXUINT));)
        answer(probe, EXIT_INTERRUPTED);
}

void step_process_signal(StepProcess *process, int number)
{
    if (process->child)
        child_signal(process->child, number);
}

void step_process_flush(StepProcess *process)
{
    if (process->child)
        child_flush_printed(process->child);
}
