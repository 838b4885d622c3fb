#include "event/result.h"

#include "base/hash.h"

#include <string.h>

static const char *const status_names[] = {
    [STATUS_NOT_RUN] = "not-run", [STATUS_PASSED] = "passed", [STATUS_FAILED] = "failed",
    [STATUS_SKIPPED] = "skipped", [STATUS_TODO] = "todo",
};

TestIdText test_id_text(TestId id)
{
    TestIdText text;
    g_snprintf(text.text, sizeof text.text, "%016" G_GINT64_MODIFIER "x", id);
    return text;
}

TestId test_id_parse(const char *text)
{
    TestId id = text ? g_ascii_strtoull(text, NULL, 16) : 0;
    return g_strcmp0(test_id_text(id).text, text) == 0 ? id : 0;
}

const char *status_name(Status status)
{
    return status_names[status];
}

Status status_parse(const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(status_names); i++) {
        if (g_strcmp0(status_names[i], name) == 0)
            return (Status)i;
    }
    return STATUS_NOT_RUN;
}

static void clear_frame(gpointer data)
{
    Frame *frame = data;
    g_free(frame->function);
    g_free(frame->place.file);
}

Failure *failure_new(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);

    Failure *failure = g_new0(Failure, 1);
    failure->message = g_utf8_make_valid(message, -1);
    failure->frames = g_array_new(FALSE, FALSE, sizeof(Frame));
    g_array_set_clear_func(failure->frames, clear_frame);
    return failure;
}

void failure_free(Failure *failure)
{
    g_free(failure->name);
    g_free(failure->message);
    g_free(failure->stack);
    g_free(failure->diff);
    g_free(failure->expected);
    g_free(failure->actual);
    g_free(failure->place.file);
    g_array_unref(failure->frames);
    g_strfreev(failure->excerpt);
    g_free(failure->hook);
    g_free(failure);
}

void result_add_failure(Result *result, Failure *failure)
{
    if (!result->failures)
        result->failures = g_ptr_array_new_with_free_func((GDestroyNotify)failure_free);
    g_ptr_array_add(result->failures, failure);
}

void result_clear(Result *result)
{
    g_clear_pointer(&result->failures, g_ptr_array_unref);
    g_free(result->note);
    *result = (Result){STATUS_NOT_RUN};
}

guint tally_total(const Tally *tally)
{
    return tally->passed + tally->failed + tally->skipped + tally->todo + tally->stale;
}

guint tally_steps(const Tally *tally)
{
    return tally->steps_passed + tally->steps_failed + tally->steps_stale;
}

Tally tally_of_tests(const Tally *tally)
{
    Tally tests = *tally;
    guint steps = MIN(tally->steps_failed, tally->errors);
    tests.failed -= steps;
    tests.errors -= steps;
    return tests;
}

void tally_add(Tally *sum, const Tally *part, int sign)
{
    guint factor = (guint)sign; /* unsigned arithmetic wraps, so -1 subtracts */
    sum->passed += factor * part->passed;
    sum->failed += factor * part->failed;
    sum->skipped += factor * part->skipped;
    sum->todo += factor * part->todo;
    sum->stale += factor * part->stale;
    sum->errors += factor * part->errors;
    sum->failing += factor * part->failing;
    sum->flaky += factor * part->flaky;
    sum->cached += factor * part->cached;
    sum->only += factor * part->only;
    sum->queued += factor * part->queued;
    sum->running += factor * part->running;
    sum->assertions += factor * part->assertions;
    sum->steps_passed += factor * part->steps_passed;
    sum->steps_failed += factor * part->steps_failed;
    sum->steps_stale += factor * part->steps_stale;
    sum->steps_due += factor * part->steps_due;
}

guint64 failure_cause(const Failure *failure, Place *place)
{
    const gsize most_compared = 1024;
    *place = failure->frames && failure->frames->len > 0
                 ? g_array_index(failure->frames, Frame, 0).place
                 : failure->place;
    gsize length = strnlen(failure->message, most_compared);
    const char *newline = memchr(failure->message, '\n', length);
    Hash hash =
        hash_bytes(failure->message, newline ? (gsize)(newline - failure->message) : length);
    hash = hash_join_text(hash_join_text(hash, failure->name), place->file);
    return hash_join_int(hash, place->line).low;
}

gboolean result_has_flipped(const Result *result)
{
    return result->failed_runs > 0 && result->failed_runs < result->runs;
}

gboolean result_is_flaky(const Result *result)
{
    return result->status == STATUS_PASSED && (result->attempts > 1 || result_has_flipped(result));
}
