/* nyc, c8 and istanbul, which measure the command that follows them. */
#pragma once

#include "base/json.h"

typedef struct {
    gboolean checks; /* it may fail on a threshold */
    GStrv require;   /* modules that it has the command load first */
} CoverageTool;

void coverage_tool_clear(CoverageTool *tool);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CoverageTool, coverage_tool_clear)

/* words start with the tool, and the command follows the first `count`. Adds to *sources each file
 * that is read or looked for. */
CoverageTool coverage_tool_read(char *const *words, guint count, const char *dir,
                                const cJSON *manifest, GStrv *sources);
