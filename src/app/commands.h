/* The subcommands. Each takes config and returns the exit code, or EXIT_USAGE with error set. */
#pragma once

#include "config/config.h"
#include "event/event.h"

typedef struct {
    char *const *argv; /* without the program's name */
    gint64 started_us;
} Invocation;

/* `perch`, `perch run`, `perch watch` and `perch reads`. */
int command_test(Config *config, const Invocation *invocation, GError **error);

int command_list(Config *config, const Invocation *invocation, GError **error);
int command_why(Config *config, const Invocation *invocation, GError **error);
int command_cache(Config *config, const Invocation *invocation, GError **error);
int command_status(Config *config, const Invocation *invocation, GError **error);
int command_explain(Config *config, const Invocation *invocation, GError **error);
int command_stop(Config *config, const Invocation *invocation, GError **error);
int command_ask(Config *config, const Invocation *invocation, GError **error);

/* `perch mcp` and `perch lsp`. */
int command_serve(Config *config, const Invocation *invocation, GError **error);
