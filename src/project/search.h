/* One place to look for test files, with another to try if it holds none. */
#pragma once

#include "project/walk.h"

typedef struct Search Search;

/* Each label is what the user would recognise the search by. */
Search *search_new(const char *label);

/* Files with the usual names of tests beneath dir, or else the scripts in its test folder. */
Search *search_new_usual(const char *dir);

/* Files of any kind, by a glob that is known to be valid, or as a file or a folder. */
Search *search_new_any_kind(const char *text, const char *base);

void search_free(Search *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Search, search_free)

/* An empty list that frees the searches added to it. */
GPtrArray *search_list_new(void);

/* A glob finds JavaScript and TypeScript files, and others only if it ends with their extension.
 * It never finds declaration files. */
gboolean search_add_glob(Search *search, const char *pattern, const char *base, GError **error);

/* The file need not exist yet. */
void search_add_file(Search *search, const char *path);

/* Files in dir and beneath it with names such as a.test.ts and a.spec.js. */
void search_add_test_names(Search *search, const char *dir);

/* Takes fallback, and puts it after those that search has already. */
void search_add_fallback(Search *search, Search *fallback);

/* Whether path is JavaScript or TypeScript, and no declaration file. */
gboolean search_is_script(const char *path);

/* Whether text, taken from base, is a glob rather than the path of a file or folder. */
gboolean search_is_glob(const char *text, const char *base);

/* Says whether a file counts. If none does, the fallback is tried. */
typedef gboolean (*SearchFunc)(const char *path, gpointer data);

/* Returns whether any file counted. */
gboolean search_run(Search *search, const WalkRules *rules, SearchFunc found, gpointer data);

/* Whether path, were it a file, would be found by search or by the fallbacks that its last run
 * needed. Before the first run, that is all of them. */
gboolean search_would_find(const Search *search, const WalkRules *rules, const char *path);

gboolean search_is_one_glob(const Search *search);

/* Adds to the set the folders at which search starts. */
void search_list_folders(const Search *search, GHashTable *folders);

/* Its label and those of its fallbacks. The caller frees it. */
char *search_describe(const Search *search);
