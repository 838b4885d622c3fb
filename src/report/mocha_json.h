/* The objects that Mocha's two JSON formats share. The caller owns each. */
#pragma once

#include "base/json.h"
#include "report/result_list.h"

cJSON *mocha_json_stats(const ResultList *list);

/* Without `err`, in which the formats differ. */
cJSON *mocha_json_test(const TextBuffer *buffer, const ResultRow *row);
