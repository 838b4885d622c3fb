/* What perch remembers between starts: each file's tests with their last results, and the last
 * scope. It lives in the cache folder, and is always safe to delete. */
#pragma once

#include "tree/tree.h"

typedef struct Store Store;

/* root is the project's. A file that is missing, damaged or of an unknown version reads as empty.
 *
 * Only a watch keeps the texts of failures, which may hold secrets, and its files are private. A
 * single run's cache may be uploaded, so it also drops the texts that it finds. */
Store *store_open(const char *cache_dir, const char *root, gboolean watching);
void store_free(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_free)

/* Adds the remembered files under the tree's working directory, with every result stale. */
void store_restore_tree(const Store *store, Tree *tree);

/* Takes the present state of one file, for the next save. */
void store_keep_file(Store *store, const Node *file);

/* Writes, in the background, if anything was kept. Files that this start did not run stay as they
 * were remembered, unless they are gone from the disk. */
void store_save_tree(Store *store);

void store_restore_scope(const Store *store, Tree *tree);
void store_save_scope(const Store *store, const Tree *tree);
