/* Waiting that ends, and that says what it is for. */
#pragma once

#include <glib.h>

enum {
    /* A wait of perch's own is named once it has lasted this long. */
    SLOW_WAIT_S = 2
};

/* Calls expired once, on the main loop, after that many seconds. Time during which perch itself is
 * stopped, as by Ctrl-Z, does not count. Returns a source's id, which is void once it has expired.
 */
guint deadline_add(guint seconds, GSourceOnceFunc expired, gpointer data);

/* Turns the main loop until is_over says so. This is the only place that turns it, and it must not
 * be called from within it, so no callback ever runs in the middle of another.
 *
 * what follows "Waiting for ", and is printed on stderr if the wait is slow. It is NULL where what
 * is awaited names its own waits. */
void wait_until(GSourceFunc is_over, gpointer data, const char *what);

/* The same with a deadline. Returns whether it ended before that. */
gboolean wait_at_most(guint seconds, GSourceFunc is_over, gpointer data, const char *what);

/* The sentence that names a slow wait. The caller frees it. */
char *wait_sentence(const char *what);

/* Prints it on stderr. */
void wait_announce(const char *what);
