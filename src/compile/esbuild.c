#include "compile/esbuild.h"

#include "base/child.h"
#include "base/path.h"
#include "base/task.h"
#include "base/wait.h"
#include "compile/esbuild_wire.h"

enum {
    MIB = 1 << 20,

    /* A request that has seen this many children lost fails. */
    MOST_LOSSES = 2,

    /* How long it may be silent while it has requests. A busy machine must not fail a file, so the
     * last try has far longer. */
    SILENCE_S = 5,
    SILENCE_S_PER_MIB = 2,
    LAST_TRY_FACTOR = 10,

    /* An answer of this size takes about a turn to digest, and a source of this size leaves esbuild
     * with a heap of a hundred times as much. */
    LARGE_BYTES = MIB / 4,
};

typedef struct {
    Esbuild *esbuild;
    const EsbuildHooks *hooks;
    gpointer data;
    GByteArray *packet; /* kept, to send again to a replacement */
    guint losses;

    GBytes *answer; /* once it has come */
    Task *task;     /* that digests it; may be NULL */
} Request;

struct Esbuild {
    Child *child;
    gboolean has_greeted; /* its first packet is its version, in no format */
    gboolean is_swollen;
    GByteArray *received;

    guint32 last_id;
    GHashTable *unanswered; /* id to Request */
    gsize unanswered_bytes;
    GHashTable *digesting; /* the set of Request that have a task */

    guint silence_source;
    gboolean is_last_try; /* of some unanswered request */
    char *cause;          /* of the last loss */
    guint recovery_source;
};

static void request_free(gpointer data)
{
    Request *request = data;
    g_clear_pointer(&request->task, task_free);
    request->hooks->destroy(request->data);
    g_clear_pointer(&request->answer, g_bytes_unref);
    g_byte_array_unref(request->packet);
    g_free(request);
}

static void lose_child(Esbuild *esbuild, const char *how);

static void on_silence(gpointer data)
{
    Esbuild *esbuild = data;
    esbuild->silence_source = 0;
    lose_child(esbuild, "stopped answering");
}

static void restart_deadline(Esbuild *esbuild)
{
    g_clear_handle_id(&esbuild->silence_source, g_source_remove);
    if (!esbuild->child || g_hash_table_size(esbuild->unanswered) == 0)
        return;
    guint seconds = SILENCE_S + SILENCE_S_PER_MIB * (guint)(esbuild->unanswered_bytes / MIB);
    esbuild->silence_source =
        deadline_add(seconds * (esbuild->is_last_try ? LAST_TRY_FACTOR : 1), on_silence, esbuild);
}

/* NULL for an id that is not waiting. */
static Request *take_request(Esbuild *esbuild, gpointer id)
{
    Request *request = NULL;
    if (g_hash_table_steal_extended(esbuild->unanswered, id, NULL, (gpointer *)&request))
        esbuild->unanswered_bytes -= request->packet->len;
    esbuild->is_last_try &= g_hash_table_size(esbuild->unanswered) > 0;
    return request;
}

static void digest_failure(const Request *request, const char *cause)
{
    g_autoptr(cJSON) failure = cJSON_CreateObject();
    json_add_string(failure, "error", cause);
    request->hooks->digest(failure, request->data);
}

static void digest(gpointer data)
{
    const Request *request = data;
    gsize size = 0;
    const guint8 *bytes = g_bytes_get_data(request->answer, &size);
    g_autoptr(cJSON) response = wire_read_response(bytes, size);
    if (response)
        request->hooks->digest(response, request->data);
    else
        digest_failure(request, "esbuild sent an answer that perch cannot read.");
}

static void end_request(gpointer data)
{
    Request *request = data;
    g_hash_table_steal(request->esbuild->digesting, request);
    request->hooks->done(request->data);
    request_free(request);
}

static void take_answer(Request *request, const guint8 *bytes, gsize size)
{
    request->answer = g_bytes_new(bytes, size);
    if (size >= LARGE_BYTES) {
        g_hash_table_add(request->esbuild->digesting, request);
        request->task = task_start(digest, end_request, request);
        return;
    }
    digest(request);
    end_request(request);
}

static void on_received(const char *bytes, gsize length, gpointer data)
{
    Esbuild *esbuild = data;
    GByteArray *buffer = g_byte_array_append(esbuild->received, (const guint8 *)bytes, length);
    gsize used = 0;
    for (gsize size; (size = wire_packet_size(buffer->data + used, buffer->len - used));
         used += size) {
        guint32 id = esbuild->has_greeted ? wire_response_id(buffer->data + used, size) : 0;
        Request *request = take_request(esbuild, GUINT_TO_POINTER(id));
        if (request) {
            take_answer(request, buffer->data + used, size);
        } else if (esbuild->has_greeted) {
            lose_child(esbuild, "sent a packet that perch cannot read");
            return;
        }
        esbuild->has_greeted = TRUE;
    }
    g_byte_array_remove_range(buffer, 0, used);
    restart_deadline(esbuild);
}

static void on_printed(const char *bytes, gsize length, gpointer data)
{
    g_debug("esbuild: %.*s", (int)length, bytes);
}

static void on_exited(int code, gpointer data)
{
    g_autofree char *how = child_describe_exit(code);
    lose_child(data, how);
}

static void start_child(Esbuild *esbuild)
{
    if (esbuild->child || esbuild->recovery_source)
        return;
    g_autofree char *path = path_of_libexec("esbuild");
    char *argv[] = {path, "--service=" ESBUILD_VERSION, NULL};
    /* With this it idles in 3 MB less, and compiles as fast. */
    g_auto(GStrv) env = g_environ_setenv(g_get_environ(), "GOGC", "50", TRUE);
    const ChildSpec spec = {.argv = argv, .env = env, .dir = "/", .over_stdio = TRUE};
    const ChildHooks hooks = {on_received, on_printed, on_exited};
    g_autoptr(GError) error = NULL;
    esbuild->child = child_start(&spec, &hooks, esbuild, &error);
    if (!esbuild->child) {
        g_autofree char *how = g_strdup_printf("did not start (%s)", error->message);
        lose_child(esbuild, how);
    }
}

static void stop_child(Esbuild *esbuild)
{
    g_clear_pointer(&esbuild->child, child_free);
    g_clear_handle_id(&esbuild->silence_source, g_source_remove);
    g_byte_array_unref(esbuild->received);
    esbuild->received = g_byte_array_new();
    esbuild->has_greeted = esbuild->is_swollen = FALSE;
}

static void send_request(Esbuild *esbuild, const Request *request)
{
    start_child(esbuild);
    if (!esbuild->child)
        return;
    child_send(esbuild->child, request->packet->data, request->packet->len);
    gboolean is_large = request->packet->len >= LARGE_BYTES;
    esbuild->is_swollen |= is_large;
    if (!esbuild->silence_source || is_large)
        restart_deadline(esbuild);
}

static void recover(gpointer data)
{
    Esbuild *esbuild = data;
    esbuild->recovery_source = 0;
    g_autoptr(GList) ids = g_hash_table_get_keys(esbuild->unanswered);
    for (const GList *id = ids; id; id = id->next) {
        Request *request = g_hash_table_lookup(esbuild->unanswered, id->data);
        if (++request->losses < MOST_LOSSES) {
            esbuild->is_last_try = TRUE;
            send_request(esbuild, request);
        } else {
            digest_failure(take_request(esbuild, id->data), esbuild->cause);
            end_request(request);
        }
    }
}

static void lose_child(Esbuild *esbuild, const char *how)
{
    stop_child(esbuild);
    g_autofree char *path = path_of_libexec("esbuild");
    g_free(esbuild->cause);
    esbuild->cause = g_strdup_printf("%s %s.\nIf that goes on, install perch again.", path, how);
    if (!esbuild->recovery_source)
        esbuild->recovery_source = g_idle_add_once(recover, esbuild);
}

Esbuild *esbuild_new(void)
{
    Esbuild *esbuild = g_new0(Esbuild, 1);
    esbuild->received = g_byte_array_new();
    esbuild->unanswered = g_hash_table_new_full(NULL, NULL, NULL, request_free);
    esbuild->digesting = g_hash_table_new_full(NULL, NULL, request_free, NULL);
    return esbuild;
}

void esbuild_free(Esbuild *esbuild)
{
    stop_child(esbuild);
    g_clear_handle_id(&esbuild->recovery_source, g_source_remove);
    g_hash_table_unref(esbuild->unanswered);
    g_hash_table_unref(esbuild->digesting);
    g_byte_array_unref(esbuild->received);
    g_free(esbuild->cause);
    g_free(esbuild);
}

void esbuild_rest(Esbuild *esbuild)
{
    if (esbuild->is_swollen && g_hash_table_size(esbuild->unanswered) == 0)
        stop_child(esbuild);
    start_child(esbuild);
}

void esbuild_transform(Esbuild *esbuild, char *const *flags, GBytes *source,
                       const EsbuildHooks *hooks, gpointer data)
{
    Request *request =
        g_memdup2(&(Request){esbuild, hooks, data, g_byte_array_new()}, sizeof *request);
    guint32 id = ++esbuild->last_id;
    wire_add_transform(request->packet, id, flags, source);
    g_hash_table_insert(esbuild->unanswered, GUINT_TO_POINTER(id), request);
    esbuild->unanswered_bytes += request->packet->len;
    send_request(esbuild, request);
}
