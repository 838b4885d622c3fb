/* What a reporter is. Each is one file with one constant, NAME_reporter, and a line in the list. */
#pragma once

#include "report/result_list.h"
#include "report/text_reporter.h"

typedef struct {
    const char *name, *alias;
    const char *const *settings; /* the reporter options that it reads, NULL-ended; may be NULL */
    gboolean mixes;              /* its lines may share stdout with text for people */

    /* Refuses settings that it cannot follow. May be NULL. */
    gboolean (*check)(const ReportOptions *options, GError **error);

    /* A reporter has one of these three. */
    const TextStyle *style; /* text for people, as files end */
    void (*print)(const ResultList *list,
                  TextBuffer *buffer);                   /* the whole scope, once perch is idle */
    void (*log)(const Event *event, TextBuffer *buffer); /* a log that only grows */
} Reporter;

#define EACH_REPORTER(DO) \
    DO(spec)              \
    DO(list)              \
    DO(min)               \
    DO(dot)               \
    DO(progress)          \
    DO(landing)           \
    DO(nyan)              \
    DO(tap)               \
    DO(xunit)             \
    DO(json)              \
    DO(json_stream)       \
    DO(doc)               \
    DO(markdown)          \
    DO(cargo)             \
    DO(github)            \
    DO(brief)             \
    DO(quickfix)          \
    DO(events)

#define DECLARE_REPORTER(name) extern const Reporter name##_reporter;
EACH_REPORTER(DECLARE_REPORTER)
