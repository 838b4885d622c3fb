/* --shard I/N. */
#pragma once

#include "base/hash.h"
#include "config/config.h"

/* Keeps every N-th of the sorted TestFile, from the I-th. Returns the hash of the whole list, by
 * which `perch merge` tells that shards belong together. */
Hash shard_keep_own(const Config *config, GPtrArray *files);
