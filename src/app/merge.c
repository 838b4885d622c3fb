#include "app/merge.h"

#include "app/coverage_output.h"
#include "app/merge_shard.h"
#include "app/merge_tree.h"
#include "app/replay.h"
#include "base/error.h"
#include "config/load.h"
#include "event/file_coverage.h"
#include "report/report.h"
#include "tree/verdict.h"

static GPtrArray *read_logs(char *const *names, GError **error)
{
    g_autoptr(GPtrArray) logs = g_ptr_array_new_with_free_func((GDestroyNotify)shard_log_free);
    if (!*names) {
        perch_fail(error, PERCH_ERROR_USAGE,
                   "there is nothing to merge\nName each shard's events file: perch merge FILE...");
        return NULL;
    }
    for (; *names; names++) {
        ShardLog *log = shard_log_read(*names, error);
        if (!log)
            return NULL;
        g_ptr_array_add(logs, log);
    }
    return g_steal_pointer(&logs);
}

static gboolean has_hits(const FileCoverage *file)
{
    for (guint i = 0; i < file->spots->len; i++) {
        if (file->hits[i] > 0)
            return TRUE;
    }
    return FALSE;
}

/* A shard that never loaded a source has only a parser's idea of what there is to cover in it,
 * which gives way to a runner's. */
static GPtrArray *add_up_coverage(const GPtrArray *logs, const char *cwd)
{
    g_autoptr(GHashTable) sums =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)file_coverage_unref);
    GHashTableIter each;
    for (guint i = 0; i < logs->len; i++) {
        g_hash_table_iter_init(&each, ((const ShardLog *)logs->pdata[i])->coverage);
        for (gpointer path, event; g_hash_table_iter_next(&each, &path, &event);) {
            const FileCoverage *sum = g_hash_table_lookup(sums, path);
            g_autoptr(FileCoverage) file = file_coverage_parse(event, cwd, sum);
            if (file && (!sum || has_hits(file)))
                g_hash_table_insert(
                    sums, path,
                    file_coverage_merge(sum && has_hits(sum) ? sum : NULL, file, FALSE));
        }
    }
    GPtrArray *coverage = coverage_new();
    g_hash_table_iter_init(&each, sums);
    for (gpointer file; g_hash_table_iter_next(&each, NULL, &file);)
        coverage_add(coverage, file);
    return coverage;
}

/* What the results do not show: a global teardown that failed, or a shard that measured nothing. */
static char *find_fault(const GPtrArray *logs, const Tree *tree, gboolean needs_coverage)
{
    for (guint i = 0; i < logs->len; i++) {
        const ShardLog *log = logs->pdata[i];
        const char *note = json_string(log->idle, "note");
        double code = json_number(log->idle, "exitCode", EXIT_RED);
        if (code != EXIT_GREEN && tree_root(tree)->tally.failed == 0)
            return g_strdup_printf("Shard %u/%u ended with code %g.%s%s", log->index, log->total,
                                   code, note ? " " : "", note ? note : "");
        if (needs_coverage && g_hash_table_size(log->coverage) == 0)
            return g_strdup_printf("%s has no coverage. Run every shard with --coverage.",
                                   log->name);
    }
    return NULL;
}

/* A threshold in a config file is for the runs that do have --coverage. */
static gboolean asks_for_coverage(const Config *config)
{
    const char *origin = config_origin(config, "coverageThreshold");
    return config->coverage || (origin && g_str_has_prefix(origin, "--"));
}

/* Errors are left for report_finish. */
static void replay_run(Report *report, const Tree *tree, const GPtrArray *logs, GPtrArray *coverage)
{
    const char *target = ((const ShardLog *)logs->pdata[0])->target;
    replay_files(report, tree, MERGED_RUN,
                 (RunStart){.reason = "merged", .target = target ? target : "node"});
    if (coverage->len > 0)
        report_handle(report, &(Event){EVENT_COVERAGE, MERGED_RUN, .coverage = coverage}, NULL);

    RunEnd end = {tree_root(tree)->tally};
    for (guint i = 0; i < logs->len; i++) {
        end.compiled += ((const ShardLog *)logs->pdata[i])->compiled;
        end.reused += ((const ShardLog *)logs->pdata[i])->reused;
    }
    replay_end(report, tree, MERGED_RUN, end);
}

static int merge(const Config *config, const GPtrArray *logs, GError **error)
{
    g_autoptr(Tree) tree = tree_new(config->root, config->cwd);
    merge_into_tree(tree, logs);
    g_autoptr(GPtrArray) coverage = add_up_coverage(logs, config->cwd);
    gboolean has_coverage = coverage->len > 0;
    g_autofree char *fault = shard_logs_check(logs);
    if (!fault)
        fault = find_fault(logs, tree, has_coverage || asks_for_coverage(config));
    g_autofree char *uncovered =
        has_coverage ? coverage_shortfall(coverage, config->coverage_thresholds) : NULL;
    const Verdict verdict = verdict_of(
        tree, &(Expectation){config->pass_with_no_tests, .fault = fault, .uncovered = uncovered});

    const ReportOptions options = {config->reporters, config->color, FALSE, config->slow_ms,
                                   config->reporter_options};
    g_autoptr(Report) report = report_new(&options, tree, error);
    if (!report)
        return EXIT_USAGE;
    replay_run(report, tree, logs, coverage);
    TablePlace place = report_owns_stdout(report) ? TABLE_ON_STDERR : TABLE_ON_STDOUT;
    if (has_coverage && !coverage_report(coverage, config, place, error))
        return EXIT_USAGE;
    report_handle(report, &(Event){EVENT_IDLE, MERGED_RUN, .verdict = verdict}, NULL);
    return report_finish(report, &verdict, error) ? (int)verdict.exit_code : EXIT_USAGE;
}

int command_merge(Config *config, const Invocation *invocation, GError **error)
{
    g_autoptr(Config) owned = config;
    g_autoptr(GPtrArray) logs = read_logs(owned->operands, error);
    return logs ? merge(owned, logs, error) : EXIT_USAGE;
}
