#include "control/client.h"

#include <stdio.h>
#include <unistd.h>

#include "base/os.h"
#include "base/text.h"
#include "control/request.h"

cJSON *client_request(const char *method)
{
    cJSON *request = cJSON_CreateObject();
    cJSON_AddNumberToObject(request, "version", CONTROL_VERSION);
    json_add_string(request, "method", method);
    return request;
}

int client_send(const char *address, const cJSON *request)
{
    int fd = os_connect(address);
    g_autofree char *text = json_print(request);
    if (fd >= 0)
        dprintf(fd, "%s\n", text); /* the reader meets a failure */
    return fd;
}

cJSON *client_receive(int fd)
{
    FILE *stream = fdopen(fd, "r");
    g_autofree char *line = NULL;
    cJSON *last = NULL;
    for (size_t size = 0; stream && getline(&line, &size, stream) > 0;) {
        cJSON_Delete(last);
        last = cJSON_Parse(line);
        if (json_string(last, "progress") && isatty(STDERR_FILENO)) {
            g_autofree char *text = text_line(json_string(last, "progress"));
            (void)fprintf(stderr, "%-50s\r", text);
        }
    }
    if (json_get(last, "explanation") && isatty(STDERR_FILENO))
        (void)fprintf(stderr, "%50s\r", "");
    if (json_get(last, "progress")) /* that perch has ended meanwhile */
        g_clear_pointer(&last, cJSON_Delete);
    (void)(stream ? fclose(stream) : close(fd));
    return last;
}
