/* What a client sends to the control socket. docs/dev/protocol.md is its contract. */
#pragma once

#include "base/json.h"
#include "event/inquiry.h"

enum {
    CONTROL_VERSION = 1,
    CONTROL_MOST_REQUEST_BYTES = 1024 * 1024,
};

typedef enum {
    METHOD_STATUS,
    METHOD_RUN,
    METHOD_EXPLAIN,
    METHOD_LIST,
    METHOD_WHY,
    METHOD_FOLLOW,
    METHOD_STOP,
    METHOD_SUCCEED,
} Method;

typedef struct {
    Method method;
    Inquiry inquiry;    /* without its callback */
    gboolean wants_all; /* and not only the failures */
    char *place;        /* of `why` */
    char *settings;     /* the caller's flags that bear on results; may be NULL */
} ControlRequest;

/* cwd stands in if it names none. Fails with the cause. */
ControlRequest *control_request_parse(const char *bytes, gsize length, const char *cwd,
                                      GError **error);
void control_request_free(ControlRequest *request);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ControlRequest, control_request_free)

/* The package around cwd, which lies within root, and the socket that serves it. The caller frees
 * them. */
char *control_folder(const char *cwd, const char *root);
char *control_address(const char *cwd, const char *root);
