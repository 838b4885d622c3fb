#include "control/client.h"

#include <stdio.h>
#include <unistd.h>

#include "base/os.h"
#include "control/request.h"

enum {
    CHUNK_BYTES = 64 * 1024
};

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
    g_autoptr(GString) text = g_string_new(NULL);
    char bytes[CHUNK_BYTES];
    for (gssize length; (length = read(fd, bytes, sizeof bytes)) > 0;)
        g_string_append_len(text, bytes, length);
    close(fd);
    return cJSON_ParseWithLength(text->str, text->len);
}
