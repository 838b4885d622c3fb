/* What traced processes do with the disk, reduced to what may matter to a test. The listener's
 * thread adds to it while the caller waits, and the main thread takes from it. Counted. */
#pragma once

#include "resolve/disk.h"

typedef struct Footprint Footprint;

typedef struct {
    const char *root;
    char *const *ignored; /* perch's own files and folders */

    /* From the main loop, soon after there is something to take, until footprint_close. */
    GSourceOnceFunc has_news;
    gpointer data;
} FootprintOptions;

/* The options are copied. */
Footprint *footprint_new(const FootprintOptions *options);
Footprint *footprint_ref(Footprint *footprint);
void footprint_unref(Footprint *footprint);

/* Drops the owner's reference. Whatever comes later is ignored. */
void footprint_close(Footprint *footprint);

/* For the listener */

typedef enum {
    USE_OPEN, /* to read a file, or to list a folder */
    USE_STAT,
    USE_PROBE,
    USE_EXEC,
    USE_WRITE,
    USE_MAKE, /* it fails if the path is there */
    USE_REMOVE,
    USE_MOVE, /* all that is at and beneath the path goes elsewhere */
    USE_REPLACE,
    USE_CHMOD,
} Use;

/* The call has yet to be made. path is absolute, but may hold `..` and symlinks. */
void footprint_add(Footprint *footprint, Use use, const char *path);

typedef enum {
    SEEN_INPUT,
    SEEN_INSTALLED, /* a file of a package, or of the system, that was loaded */
    SEEN_WRITE,
    SEEN_MODE_CHANGE,

    /* These have no path. The text of the last two follows "it ", and is not always the same. */
    SEEN_PROCESS,
    SEEN_OUTSIDER, /* the network, or a daemon */
    SEEN_GAP,      /* something whose reads cannot be seen */
    SEEN_HARM,     /* something that goes otherwise under the filter */
} SeenKind;

void footprint_add_fact(Footprint *footprint, SeenKind kind, const char *text);

/* For the main thread */

typedef struct {
    SeenKind kind;
    char *text; /* or the path */
    gint64 at_us;
    Aspect aspect;    /* of an input */
    Hash fingerprint; /* that it had then */
} Seen;

/* What has come since the last call, in order: an array of Seen, which the caller frees. NULL when
 * there is nothing. */
GArray *footprint_take(Footprint *footprint);
