/* The asking side of the control socket. It blocks. */
#pragma once

#include "base/json.h"

/* The caller deletes it. */
cJSON *client_request(const char *method);

/* Returns the connection, which the caller closes, or -1 if no perch of this user listens there. */
int client_send(const char *address, const cJSON *request);

/* Reads until the connection ends, and closes it. Progress is shown if stderr is a terminal. NULL
 * if perch has ended without an answer. */
cJSON *client_receive(int fd);
