/* What a child would share with its parent besides memory. The parent sleeps for as long as its
 * child lives, so they can share a stream, and libuv's ring. Each event loop's own descriptors are
 * made anew, and anything else forbids a fork. */
#pragma once

#include <stdbool.h>

/* Looks at the descriptors and the mappings. Returns why there can be no fork, or NULL. The
 * standard streams and `channel` are to be shared. */
const char *resources_survey(int channel);

/* In the child. */
bool resources_renew(void);
