/* Which of a file's tests are to run, and what for. */
#pragma once

#include "event/result.h"

/* Tests in the scope, by how they stand when the file's turn comes. */
typedef enum {
    WANT_FAILING = 1 << 0,
    WANT_STALE = 1 << 1,
    WANT_ALL_IF_STALE = 1 << 2, /* all of them, if any is stale */
    WANT_ALL = 1 << 3,
} Want;

/* Of a file's requests, the one with the last of these goes first. */
typedef enum {
    PURPOSE_TEST,
    PURPOSE_UPDATE, /* write snapshots */
    PURPOSE_DEBUG,  /* under an inspector */
    PURPOSE_COUNT,
} Purpose;

/* It stands for the tests that it wants and those that it names. */
typedef struct {
    Want want;
    Purpose purpose;
    TestId *ids; /* nodes, each with all beneath it, in the scope or not */
    guint id_count;
} Request;

gboolean request_is_empty(const Request *request);

/* Makes request, which owns its ids, stand for the tests of other too. Returns whether it grew. */
gboolean request_widen(Request *request, const Request *other);

/* Frees its ids, and leaves it empty. */
void request_clear(Request *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)
