/* Tells reporters of results that another perch has found. */
#pragma once

#include "report/report.h"

/* The start of that run, and each of its tests and files. Errors are left for report_finish. */
void replay_files(Report *report, const Tree *tree, guint run, RunStart start);

/* Its end, which gets its times from the tests'. */
void replay_end(Report *report, const Tree *tree, guint run, RunEnd end);
