#include "exec/recording.h"

#include <string.h>

#include "base/path.h"
#include "exec/protocol.h"
#include "trace/listener.h"

struct Recording {
    Program *program;
    GSourceOnceFunc harmed;
    gpointer data;

    Footprint *footprint; /* NULL when nothing is traced */
    char *address;
    char *untraced; /* the gap that anything it starts then leaves */

    gboolean is_whole; /* the process itself is traced */
    char *harm;
    guint harm_source;
    GPtrArray *writes;
};

static void on_news(gpointer recording)
{
    recording_flush(recording);
}

Recording *recording_new(const RecordingSpec *spec)
{
    Recording *recording = g_new(Recording, 1);
    *recording = (Recording){spec->program, spec->harmed, spec->data,
                             .writes = g_ptr_array_new_with_free_func(g_free)};
    if (spec->harm || !spec->tracing->is_on) {
        recording->untraced =
            g_strdup(spec->harm ? spec->harm : "starts something, and the tracer is off");
        return recording;
    }
    const char *root = graph_resolver(program_graph(spec->program))->root;
    recording->footprint =
        footprint_new(&(FootprintOptions){root, spec->tracing->ignored, on_news, recording});
    g_autoptr(GError) error = NULL;
    recording->address = listener_open(recording->footprint, &error);
    if (error) {
        recording->untraced =
            g_strdup_printf("starts something that cannot be traced (%s)", error->message);
    }
    return recording;
}

void recording_free(Recording *recording)
{
    g_clear_pointer(&recording->address, listener_close);
    g_clear_pointer(&recording->footprint, footprint_close);
    g_clear_handle_id(&recording->harm_source, g_source_remove);
    g_ptr_array_unref(recording->writes);
    g_free(recording->untraced);
    g_free(recording->harm);
    g_free(recording);
}

void recording_describe(const Recording *recording, cJSON *message)
{
    if (!recording->address || recording->is_whole)
        return;
    cJSON *tracer = cJSON_AddObjectToObject(message, "tracer");
    json_add_string(tracer, "address", recording->address);
    json_add_string(tracer, "preload", listener_preload());
}

void recording_wrap(Recording *recording, Launch *launch)
{
    recording->is_whole = TRUE;
    if (!recording->address) {
        program_note_gap(recording->program, recording->untraced);
        return;
    }
    g_autofree char *launcher = path_of_libexec("trace");
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    g_strv_builder_add_many(argv, launcher, recording->address, listener_preload(), NULL);
    g_strv_builder_addv(argv, (const char **)launch->argv);
    g_strfreev((char **)launch->argv);
    launch->argv = g_strv_builder_end(argv);
}

void recording_note_gap(Recording *recording, const char *why)
{
    program_note_gap(recording->program, why);
}

static void note_write(Recording *recording, const char *path, gint64 at_us)
{
    program_note_write(recording->program, path, at_us);
    g_ptr_array_add(recording->writes, g_strdup(path));
}

GPtrArray *recording_take_writes(Recording *recording)
{
    GPtrArray *writes = recording->writes;
    recording->writes = g_ptr_array_new_with_free_func(g_free);
    return writes;
}

/* From the tracer */

static void tell_of_harm(gpointer data)
{
    Recording *recording = data;
    recording->harm_source = 0;
    recording->harmed(recording->data);
}

static void take_seen(Recording *recording, const Seen *seen)
{
    Program *program = recording->program;
    switch (seen->kind) {
    case SEEN_INPUT:
        program_note_traced_input(program, seen->text, seen->aspect, seen->fingerprint,
                                  seen->at_us);
        break;
    case SEEN_INSTALLED:
        program_note_installed(program, seen->text);
        break;
    case SEEN_WRITE:
        note_write(recording, seen->text, seen->at_us);
        break;
    case SEEN_MODE_CHANGE:
        program_note_mode_change(program, seen->text);
        break;
    case SEEN_PROCESS:
        program_note_reach(program, REACH_TRACED | REACH_ENVIRONMENT);
        break;
    case SEEN_OUTSIDER:
        program_note_reach(program, REACH_OUTSIDE);
        break;
    case SEEN_GAP:
        program_note_gap(program, seen->text);
        break;
    case SEEN_HARM:
        if (!recording->harm) {
            recording->harm = g_strdup(seen->text);
            recording->harm_source = g_timeout_add_once(0, tell_of_harm, recording);
        }
        break;
    }
}

void recording_flush(Recording *recording)
{
    g_autoptr(GArray) news = recording->footprint ? footprint_take(recording->footprint) : NULL;
    for (guint i = 0; news && i < news->len; i++)
        take_seen(recording, &g_array_index(news, Seen, i));
}

static void note_untraced(const Recording *recording, const char *what)
{
    program_note_gap(recording->program, recording->untraced ? recording->untraced : what);
}

void recording_finish(Recording *recording)
{
    recording_flush(recording);
    if (recording->is_whole && !(program_reach_of_run(recording->program) & REACH_TRACED))
        note_untraced(recording, "starts a process that cannot be traced");
    program_accept_own_changes(recording->program);
}

const char *recording_harm(const Recording *recording)
{
    return recording->harm;
}

/* From the runner */

static gint64 time_in(const cJSON *message, gboolean is_write)
{
    double now_us = (double)g_get_monotonic_time();
    double at_us = json_number(message, "at", is_write ? now_us : BEFORE_ANY_WRITE);
    return (gint64)CLAMP(at_us, BEFORE_ANY_WRITE, now_us);
}

static void on_input(Recording *recording, const cJSON *message)
{
    g_autofree char *path = protocol_path(json_get(message, "path"));
    const char *stamp = json_string(message, "stamp");
    Aspect aspect = protocol_aspect(message);
    if (path && stamp && aspect != ASPECT_COUNT)
        program_note_input(recording->program, path, aspect, stamp, time_in(message, FALSE));
}

static void on_wrote(Recording *recording, const cJSON *message)
{
    g_autofree char *named = protocol_path(json_get(message, "path"));
    g_autofree char *path = named ? path_real(named) : NULL; /* as the watcher will name it */
    if (path && json_bool(message, "onlyMode"))
        program_note_mode_change(recording->program, path);
    else if (path)
        note_write(recording, path, time_in(message, TRUE));
}

static void on_installed(Recording *recording, const cJSON *message)
{
    JSON_EACH (text, json_get(message, "paths")) {
        g_autofree char *path = protocol_path(text);
        if (path && !path_is_tool_cache(path))
            program_note_installed(recording->program, path);
    }
}

static void on_effect(Recording *recording, const cJSON *message)
{
    const char *kind = json_string(message, "kind");
    if (g_strcmp0(kind, "network") == 0 || g_strcmp0(kind, "setup") == 0) {
        program_note_reach(recording->program, REACH_OUTSIDE);
    } else if (g_strcmp0(kind, "pool") == 0) {
        program_note_gap(recording->program, "runs in a pool whose reads cannot be seen");
    } else if (!recording->is_whole) {
        note_untraced(recording, g_strcmp0(kind, "addon") == 0
                                     ? "loads an addon where that cannot be traced"
                                 : g_strcmp0(kind, "thread") == 0
                                     ? "starts a thread where that cannot be traced"
                                     : "starts a process that cannot be traced");
    }
}

gboolean recording_receive(Recording *recording, const cJSON *message)
{
    static const struct {
        const char *type;
        void (*handle)(Recording *recording, const cJSON *message);
    } handlers[] = {{"input", on_input},
                    {"wrote", on_wrote},
                    {"installed", on_installed},
                    {"effect", on_effect}};
    for (gsize i = 0; i < G_N_ELEMENTS(handlers); i++) {
        if (strcmp(json_string(message, "type"), handlers[i].type) == 0) {
            recording_flush(recording); /* the tracer knows better why something is not traced */
            handlers[i].handle(recording, message);
            return TRUE;
        }
    }
    return FALSE;
}
