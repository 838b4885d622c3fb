#include "coverage/ledger.h"

typedef struct {
    FileCoverage *coverage; /* may be NULL */
    Hash version;
} Counts;

typedef struct {
    TestId test_file;
    Counts kept, draft;
} Share;

typedef struct {
    GHashTable *shares; /* TestId * to Share */
    Counts sum;         /* its version is zero when it has to be made again */
    Counts latest;      /* with which the next message is likely to share its spots */
} Source;

struct Ledger {
    GHashTable *sources; /* a path to its Source */
};

/* Takes coverage. */
static void counts_set(Counts *counts, FileCoverage *coverage, Hash version)
{
    file_coverage_unref(counts->coverage);
    *counts = (Counts){coverage, version};
}

static void counts_clear(Counts *counts)
{
    counts_set(counts, NULL, (Hash){0});
}

static const FileCoverage *counts_of(const Counts *counts, Hash version)
{
    return hash_equal(counts->version, version) ? counts->coverage : NULL;
}

static void share_free(gpointer data)
{
    Share *share = data;
    counts_clear(&share->kept);
    counts_clear(&share->draft);
    g_free(share);
}

static void source_free(gpointer data)
{
    Source *source = data;
    g_hash_table_unref(source->shares);
    counts_clear(&source->sum);
    counts_clear(&source->latest);
    g_free(source);
}

Ledger *ledger_new(void)
{
    Ledger *ledger = g_new0(Ledger, 1);
    ledger->sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, source_free);
    return ledger;
}

void ledger_free(Ledger *ledger)
{
    g_hash_table_unref(ledger->sources);
    g_free(ledger);
}

static Source *source_at(Ledger *ledger, const char *path)
{
    Source *source = g_hash_table_lookup(ledger->sources, path);
    if (!source) {
        source = g_new0(Source, 1);
        source->shares = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, share_free);
        g_hash_table_insert(ledger->sources, g_strdup(path), source);
    }
    return source;
}

void ledger_note(Ledger *ledger, TestId test_file, const cJSON *message, Hash version)
{
    Source *source = source_at(ledger, json_string(message, "path"));
    FileCoverage *coverage = file_coverage_parse(message, "/", source->latest.coverage);
    counts_set(&source->latest, coverage, version);
    if (coverage->spots->len == 0)
        return;
    Share *share = g_hash_table_lookup(source->shares, &test_file);
    if (!share) {
        share = g_new0(Share, 1);
        share->test_file = test_file;
        g_hash_table_insert(source->shares, &share->test_file, share);
    }
    counts_set(&share->draft,
               file_coverage_merge(counts_of(&share->draft, version), coverage, FALSE), version);
}

static void settle(Ledger *ledger, TestId test_file, gboolean keeps_old, gboolean takes_draft)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, ledger->sources);
    for (Source *source; g_hash_table_iter_next(&each, NULL, (gpointer *)&source);) {
        Share *share = g_hash_table_lookup(source->shares, &test_file);
        if (!share)
            continue;
        if (!keeps_old)
            counts_clear(&share->kept);
        if (takes_draft && share->draft.coverage) {
            Hash version = share->draft.version;
            const FileCoverage *before = counts_of(&share->kept, version);
            counts_set(&share->kept, file_coverage_merge(before, share->draft.coverage, TRUE),
                       version);
        }
        counts_clear(&share->draft);
        if (!keeps_old || takes_draft)
            counts_clear(&source->sum);
        if (!share->kept.coverage)
            g_hash_table_remove(source->shares, &test_file);
    }
}

void ledger_commit(Ledger *ledger, TestId test_file, gboolean replaces)
{
    settle(ledger, test_file, !replaces, TRUE);
}

void ledger_discard(Ledger *ledger, TestId test_file)
{
    settle(ledger, test_file, TRUE, FALSE);
}

void ledger_forget(Ledger *ledger, TestId test_file)
{
    settle(ledger, test_file, FALSE, FALSE);
}

const FileCoverage *ledger_sum(Ledger *ledger, const char *path, Hash version)
{
    Source *source = source_at(ledger, path);
    if (hash_equal(source->sum.version, version))
        return source->sum.coverage;
    counts_set(&source->sum, NULL, version);
    GHashTableIter each;
    g_hash_table_iter_init(&each, source->shares);
    for (const Share *share; g_hash_table_iter_next(&each, NULL, (gpointer *)&share);) {
        const FileCoverage *part = counts_of(&share->kept, version);
        if (part)
            counts_set(&source->sum, file_coverage_merge(source->sum.coverage, part, FALSE),
                       version);
    }
    return source->sum.coverage;
}
