/* Files that perch keeps for itself. Several processes may share them, and they may be cut short
 * or deleted at any moment, so each is written by rename and carries a checksum:
 *
 *     "prch", format version (4 bytes), XXH3-128 of the rest (16 bytes), a serialised GVariant */
#pragma once

#include <glib.h>

typedef struct {
    guint32 version;
    const char *type; /* of the GVariant */
} SealedFormat;

typedef enum {
    SEALED_ABSENT,
    SEALED_FOREIGN, /* another format version */
    SEALED_DAMAGED, /* unreadable, cut short or wrong checksum */
} SealedMiss;

/* Returns the value, which the caller unrefs, or NULL with the reason in *miss, which may be NULL.
 * Reading keeps the file from the sweep. */
GVariant *sealed_read(const char *path, const SealedFormat *format, SealedMiss *miss);

/* Writes in the background, from any thread, in the order asked, and makes the folder. Takes a
 * floating value. A failure leaves nothing behind, and costs only what the file would have saved.
 * A file that was private stays so. */
void sealed_write(const char *path, const SealedFormat *format, GVariant *value);

/* The same, for the user's eyes only from its first byte on. */
void sealed_write_private(const char *path, const SealedFormat *format, GVariant *value);

/* Closes a file that is already there to everyone else. */
void sealed_make_private(const char *path);

/* Waits for the writes so far. Returns why the first one failed since the last call, or NULL. The
 * caller frees it. */
char *sealed_flush(void);
