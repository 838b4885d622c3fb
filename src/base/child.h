/* A program that runs under a supervisor, so that it and all its descendants end when it is freed
 * or perch dies. perch talks to it over one socket and never blocks on it. */
#pragma once

#include "base/spawn.h"

typedef struct Child Child;

/* Any of these may free the child, after which none is called. */
typedef struct {
    void (*received)(const char *bytes, gsize length, gpointer data); /* on the socket */
    void (*printed)(const char *bytes, gsize length, gpointer data);  /* on stdout or stderr */

    /* It and its descendants are gone, and all that they wrote has been delivered. code is as a
     * shell gives it. */
    void (*exited)(int code, gpointer data);
} ChildHooks;

Child *child_start(const ChildSpec *spec, const ChildHooks *hooks, gpointer data, GError **error);
void child_free(Child *child);

void child_send(Child *child, const void *bytes, gsize length);

/* It reads the end of its input, after what has been sent at once. */
void child_end_input(Child *child);

/* SIGSTOP and SIGCONT reach its descendants too. */
void child_signal(Child *child, int number);

/* Delivers what is waiting on the socket, or on stdout and stderr, now. */
void child_flush_received(Child *child);
void child_flush_printed(Child *child);

/* "exited with code 3", "was killed by SIGSEGV". The caller frees it. */
char *child_describe_exit(int code);

/* Blocks until every freed child is gone, so that none outlives perch's exit. */
void child_wait_for_all(void);
