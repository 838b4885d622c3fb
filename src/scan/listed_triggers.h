/* The paths that a kept runner names as inputs of its test files, though no run may read them. See
 * `triggers` in docs/dev/protocol.md. */
#pragma once

#include "base/json.h"

typedef struct ListedTriggers ListedTriggers;

/* NULL if the runner's answer has none, and can gain none. */
ListedTriggers *listed_triggers_new(const cJSON *listed);
void listed_triggers_free(ListedTriggers *triggers);

void listed_triggers_add_inputs(const ListedTriggers *triggers, const char *test,
                                GStrvBuilder *inputs);

/* Adds the outermost folders beneath root that hold them. */
void listed_triggers_add_folders(const ListedTriggers *triggers, const char *root,
                                 GStrvBuilder *folders);

/* Whether the runner might name this file too, if it were asked again. */
gboolean listed_triggers_may_lack(const ListedTriggers *triggers, const char *path);
