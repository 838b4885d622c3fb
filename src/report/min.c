/* Only the counts and the failures, on a cleared terminal. */
#include "report/reporter.h"

static const TextStyle style = {.clears = TRUE};
const Reporter min_reporter = {"min", .style = &style};
