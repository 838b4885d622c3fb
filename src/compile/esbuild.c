#include "compile/esbuild.h"

#include "base/child.h"
#include "base/path.h"
#include "compile/esbuild_wire.h"

/* A request that has seen this many children die is taken to be the cause. */
enum {
    MOST_DEATHS = 3
};

typedef struct {
    GByteArray *packet; /* kept, to send again to a replacement */
    guint deaths;
    EsbuildFunc done;
    gpointer data;
    GDestroyNotify destroy;
} Request;

struct Esbuild {
    Child *child;
    gboolean greeted; /* its first packet is its version, in no format */
    GByteArray *received;
    GHashTable *requests; /* id to Request */
    guint32 last_id;
    char *cause; /* of the last death */
    guint recovery_source;
};

static void request_free(gpointer data)
{
    Request *request = data;
    request->destroy(request->data);
    g_byte_array_unref(request->packet);
    g_free(request);
}

static void answer(Esbuild *esbuild, gpointer id, const cJSON *response)
{
    Request *request = NULL;
    if (!g_hash_table_steal_extended(esbuild->requests, id, NULL, (gpointer *)&request))
        return;
    request->done(response, request->data);
    request_free(request);
}

static void send_request(Esbuild *esbuild, const Request *request)
{
    if (!esbuild->recovery_source)
        esbuild_warm(esbuild);
    if (esbuild->child)
        child_send(esbuild->child, request->packet->data, request->packet->len);
}

static gboolean recover(gpointer data)
{
    Esbuild *esbuild = data;
    esbuild->recovery_source = 0;
    g_autoptr(cJSON) failure = cJSON_CreateObject();
    json_add_string(failure, "error", esbuild->cause);
    g_autoptr(GList) ids = g_hash_table_get_keys(esbuild->requests);
    for (const GList *id = ids; id; id = id->next) {
        Request *request = g_hash_table_lookup(esbuild->requests, id->data);
        if (++request->deaths >= MOST_DEATHS)
            answer(esbuild, id->data, failure);
        else
            send_request(esbuild, request);
    }
    return G_SOURCE_REMOVE;
}

static void lose_child(Esbuild *esbuild, const char *how)
{
    g_clear_pointer(&esbuild->child, child_free);
    g_byte_array_set_size(esbuild->received, 0);
    g_autofree char *path = path_of_libexec("esbuild");
    g_free(esbuild->cause);
    esbuild->cause = g_strdup_printf("%s %s.\nIf that goes on, install perch again.", path, how);
    if (!esbuild->recovery_source)
        esbuild->recovery_source = g_idle_add(recover, esbuild);
}

static void on_received(const char *bytes, gsize length, gpointer data)
{
    Esbuild *esbuild = data;
    GByteArray *buffer = g_byte_array_append(esbuild->received, (const guint8 *)bytes, length);
    gsize used = 0;
    for (gsize size; (size = wire_packet_size(buffer->data + used, buffer->len - used));
         used += size) {
        guint32 id = 0;
        g_autoptr(cJSON) response = wire_read_response(buffer->data + used, size, &id);
        if (response) {
            answer(esbuild, GUINT_TO_POINTER(id), response);
        } else if (esbuild->greeted) {
            lose_child(esbuild, "sent a packet that perch cannot read");
            return;
        }
        esbuild->greeted = TRUE;
    }
    g_byte_array_remove_range(buffer, 0, used);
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

void esbuild_warm(Esbuild *esbuild)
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
    esbuild->greeted = FALSE;
    esbuild->child = child_start(&spec, &hooks, esbuild, &error);
    if (!esbuild->child) {
        g_autofree char *how = g_strdup_printf("did not start (%s)", error->message);
        lose_child(esbuild, how);
    }
}

Esbuild *esbuild_new(void)
{
    Esbuild *esbuild = g_new0(Esbuild, 1);
    esbuild->received = g_byte_array_new();
    esbuild->requests = g_hash_table_new_full(NULL, NULL, NULL, request_free);
    return esbuild;
}

void esbuild_free(Esbuild *esbuild)
{
    g_clear_pointer(&esbuild->child, child_free);
    g_clear_handle_id(&esbuild->recovery_source, g_source_remove);
    g_hash_table_unref(esbuild->requests);
    g_byte_array_unref(esbuild->received);
    g_free(esbuild->cause);
    g_free(esbuild);
}

void esbuild_transform(Esbuild *esbuild, char *const *flags, GBytes *source, EsbuildFunc done,
                       gpointer data, GDestroyNotify destroy)
{
    Request *request = g_new0(Request, 1);
    *request = (Request){g_byte_array_new(), 0, done, data, destroy};
    guint32 id = ++esbuild->last_id;
    wire_add_transform(request->packet, id, flags, source);
    g_hash_table_insert(esbuild->requests, GUINT_TO_POINTER(id), request);
    send_request(esbuild, request);
}
