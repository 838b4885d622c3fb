#include "base/ask.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/path.h"
#include "base/spawn.h"
#include "base/task.h"
#include "base/wait.h"

enum {
    TICK_MS = 500,
    CHUNK_BYTES = 64 * 1024,

    /* The bundles instrument or report a whole project's coverage. */
    BUNDLE_DEADLINE_S = 300,
};

void answer_clear(Answer *answer)
{
    g_clear_pointer(&answer->out, g_free);
    g_clear_pointer(&answer->err, g_free);
}

/* A file with no name, so that neither side waits for the other and nothing is left behind. */
static FILE *file_holding(const char *text, GError **error)
{
    FILE *file = text ? tmpfile() : fopen("/dev/null", "re");
    if (file && (!text || (fputs(text, file) >= 0 && fseek(file, 0, SEEK_SET) == 0)))
        return file;
    perch_fail(error, PERCH_ERROR_TOOL, "a temporary file cannot be written: %s",
               g_strerror(errno));
    if (file)
        (void)fclose(file);
    return NULL;
}

static void read_some(GPollFD *stream, GString *text)
{
    char bytes[CHUNK_BYTES];
    ssize_t length = stream->revents ? read(stream->fd, bytes, sizeof bytes) : 0;
    if (length > 0)
        g_string_append_len(text, bytes, length);
    else if (stream->revents && (length == 0 || errno != EINTR))
        stream->fd = -1;
}

/* Returns whether both streams ended in time. As a deadline of base/wait.h does, it counts at most
 * one tick for the time that perch is stopped. */
static gboolean read_to_end(const Question *question, const Spawned *spawned, GString *out,
                            GString *err)
{
    GPollFD streams[] = {{spawned->socket, G_IO_IN}, {spawned->output, G_IO_IN}};
    gboolean may_announce = !task_is_calling();
    for (gint64 waited_us = 0; streams[0].fd >= 0 || streams[1].fd >= 0;) {
        if (waited_us > (gint64)question->deadline_s * G_USEC_PER_SEC)
            return FALSE;
        if (may_announce && waited_us > (gint64)SLOW_WAIT_S * G_USEC_PER_SEC) {
            may_announce = FALSE;
            wait_announce(question->what);
        }
        gint64 since_us = g_get_monotonic_time();
        if (g_poll(streams, G_N_ELEMENTS(streams), TICK_MS) > 0) {
            read_some(&streams[0], out);
            read_some(&streams[1], err);
        }
        waited_us += MIN(g_get_monotonic_time() - since_us, TICK_MS * 1000);
    }
    return TRUE;
}

gboolean ask_program(const Question *question, Answer *answer, GError **error)
{
    FILE *input = file_holding(question->input, error);
    if (!input)
        return FALSE;
    const ChildSpec spec = {question->argv, question->dir, question->env, .over_stdio = TRUE};
    Spawned spawned;
    gboolean started = spawn_supervised(&spec, fileno(input), &spawned, error);
    (void)fclose(input);
    if (!started)
        return FALSE;

    GString *out = g_string_new(NULL), *err = g_string_new(NULL);
    gboolean is_in_time = read_to_end(question, &spawned, out, err);
    close(spawned.control);
    close(spawned.socket);
    close(spawned.output);
    kill(spawned.supervisor, SIGCONT);
    int status = 0;
    while (waitpid(spawned.supervisor, &status, 0) < 0 && errno == EINTR)
        continue;
    *answer =
        (Answer){spawn_exit_code(status), g_string_free(out, FALSE), g_string_free(err, FALSE)};
    return is_in_time || perch_fail(error, PERCH_ERROR_LATE, "perch waited %u s for %s",
                                    question->deadline_s, question->what);
}

cJSON *ask_bundle(const char *node, const char *bundle, const cJSON *request, const char *what,
                  GError **error)
{
    g_autofree char *script = path_of_libexec(bundle), *input = json_print(request);
    g_auto(GStrv) env = g_environ_unsetenv(g_get_environ(), "NODE_OPTIONS");
    const Question question = {
        (char *[]){(char *)node, script, NULL}, ".", env, input, what, BUNDLE_DEADLINE_S};
    g_auto(Answer) answer = {0};
    if (!ask_program(&question, &answer, error))
        return NULL;
    g_autoptr(cJSON) reply = cJSON_Parse(answer.out);
    const char *problem = reply ? json_string(reply, "error") : g_strstrip(answer.err);
    if (!problem)
        return g_steal_pointer(&reply);
    perch_fail(error, PERCH_ERROR_TOOL, "%s", *problem ? problem : "Node ended with no answer");
    return NULL;
}
