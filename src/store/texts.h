/* Earlier texts of the project's files, by their fingerprints, for the user's eyes only. */
#pragma once

#include "base/hash.h"

enum {
    TEXT_MOST_BYTES = 1 << 20
};

/* The file's text, which the caller frees, or NULL if it is too large or is no text. */
char *texts_read_file(const char *path);

gboolean texts_have(const char *cache_dir, Hash version);
void texts_keep(const char *cache_dir, Hash version, const char *text);

/* NULL if it is not there. The caller frees it. */
char *texts_find(const char *cache_dir, Hash version);
