#include "exec/link_step.h"

#include <signal.h>
#include <string.h>

#include "base/text.h"
#include "exec/protocol.h"

enum {
    LAST_OUTPUT_BYTES = 8192
};

typedef struct {
    Link link;
    StepProcess *process;
    const StepHooks *after;
    gpointer after_data;
    gboolean is_tolerated, is_done;
    char *job;
    GString *output; /* its end */
    gsize undecoded; /* bytes at the end of that which start a character */
    guint start_source;
} StepLink;

static void tell(const StepLink *self, cJSON *message)
{
    cJSON_AddStringToObject(message, "job", self->job);
    self->link.hooks->received(message, self->link.data);
    cJSON_Delete(message);
}

static void on_printed(const char *bytes, gsize length, gpointer data)
{
    StepLink *self = data;
    GString *output = g_string_append_len(self->output, bytes, (gssize)length);
    const char *start = output->str + output->len - length - self->undecoded;
    const char *end = output->str + output->len, *last = g_utf8_find_prev_char(start, end);
    gboolean is_cut = last && *last && g_utf8_get_char_validated(last, end - last) == (gunichar)-2;
    self->undecoded = is_cut ? (gsize)(end - last) : 0;
    g_autofree char *text = g_utf8_make_valid(start, end - start - (gssize)self->undecoded);
    if (output->len > LAST_OUTPUT_BYTES)
        g_string_erase(output, 0, (gssize)(output->len - LAST_OUTPUT_BYTES));
    self->link.hooks->printed(text, self->link.data);
}

static void tell_failure(const StepLink *self, const char *how)
{
    g_autofree char *valid = g_utf8_make_valid(self->output->str, (gssize)self->output->len);
    g_autofree char *output = g_strchomp(text_plain(valid));
    g_autofree char *text = g_strdup_printf("It %s.%s%s", how, *output ? "\n" : "", output);
    cJSON *message = protocol_message("error");
    cJSON_AddStringToObject(message, "title", "The step failed");
    json_add_string(cJSON_AddObjectToObject(message, "error"), "message", text);
    tell(self, message);
}

/* A wrapper that passes on the code of failed tests has no failure of its own. */
static void on_moved(gpointer data)
{
    StepLink *self = data;
    StepState state = step_process_state(self->process);
    if (state == STEP_RUNNING || self->is_done)
        return;
    self->is_done = TRUE;
    step_process_flush(self->process);
    int code = state == STEP_PAUSED ? 0 : step_process_code(self->process);
    g_autofree char *how = child_describe_exit(code);
    if (code != 0 && self->is_tolerated) {
        g_autofree char *text = g_strdup_printf("[It %s, which the script lets pass.]\n", how);
        self->link.hooks->printed(text, self->link.data);
    } else if (code != 0 && !step_process_has_failed_call(self->process)) {
        tell_failure(self, how);
    }
    tell(self, protocol_message("done"));
    self->link.hooks->ended(&(LinkEnd){how}, self->link.data);
}

/* A wrapper may have ended, or made another call, while the tests ran. */
static void on_started(gpointer data)
{
    StepLink *self = data;
    self->start_source = 0;
    on_moved(self);
}

static void send_message(Link *link, const cJSON *message)
{
    StepLink *self = (StepLink *)link;
    const char *type = json_string(message, "type");
    if (strcmp(type, "run") == 0)
        self->job = g_strdup(json_string(message, "job"));
    else if (strcmp(type, "cancel") == 0)
        step_process_signal(self->process, SIGTERM);
}

static void suspend(Link *link, gboolean suspended)
{
    step_process_signal(((StepLink *)link)->process, suspended ? SIGSTOP : SIGCONT);
}

static void flush(Link *link, gboolean messages)
{
    if (!messages)
        step_process_flush(((StepLink *)link)->process);
}

static const char *last_output(const Link *link)
{
    return "";
}

static void free_link(Link *link)
{
    StepLink *self = (StepLink *)link;
    step_process_listen(self->process, self->after, self->after_data);
    if (!self->is_done)
        step_process_dismiss(self->process);
    g_clear_handle_id(&self->start_source, g_source_remove);
    g_string_free(self->output, TRUE);
    g_free(self->job);
    g_free(self);
}

Link *step_link_new(StepProcess *process, const RunnerSettings *settings, const StepHooks *after,
                    gpointer data)
{
    static const LinkKind kind = {send_message, suspend, flush, last_output, free_link};
    static const StepHooks hooks = {on_printed, on_moved};
    StepLink *self = g_new(StepLink, 1);
    *self = (StepLink){{&kind},
                       process,
                       after,
                       data,
                       (settings->step_traits & STEP_IS_TOLERATED) != 0,
                       .output = g_string_new(NULL),
                       .start_source = g_idle_add_once(on_started, self)};
    step_process_listen(process, &hooks, self);
    return &self->link;
}
