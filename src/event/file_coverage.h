/* How often each statement, function and branch of a source file ran. A FileCoverage is immutable
 * and counted, so threads may share it. The coverage of a project is a GPtrArray of them, sorted
 * by path. */
#pragma once

#include "base/json.h"

/* In the order of Config.coverage_thresholds. */
typedef enum {
    MEASURE_LINES,
    MEASURE_BRANCHES,
    MEASURE_FUNCTIONS,
    MEASURE_STATEMENTS,
    MEASURE_COUNT,
} Measure;

/* As in istanbul, lines count from 1, and columns from 0 in UTF-16 units. An `else` that was not
 * written has line 0. */
typedef struct {
    guint line, column, end_line, end_column;
} Span;

/* One thing that runs or does not. */
typedef struct {
    Measure kind;     /* never MEASURE_LINES: a line counts by the statements that start on it */
    Span owner;       /* the statement, the function's name, or the whole of the branching */
    Span span;        /* the statement, the function's body, or the arm */
    guint arm;        /* of a branch, from 0 */
    const char *name; /* of a function, or the type of a branch; interned */
} Spot;

typedef struct {
    guint covered, total;
} Ratio;

typedef struct {
    char *path;
    GArray *spots; /* Spot, by kind and then by position. Equal lists may be shared */
    double *hits;  /* one for each spot */
    Ratio ratios[MEASURE_COUNT];
    gboolean is_erased; /* it holds types alone */
} FileCoverage;

/* From istanbul's format. A relative path is taken from base. NULL if it has no path. If its spots
 * are those of like, which may be NULL, the two share them. */
FileCoverage *file_coverage_parse(const cJSON *data, const char *base, const FileCoverage *like);

/* For a file with nothing to count: one statement, on its first line. */
FileCoverage *file_coverage_new_single(const char *path, gboolean covered);

/* The same for a file of types alone, as --erased-coverage-mode counts it. NULL for "ignore". */
FileCoverage *file_coverage_new_erased(const char *path, const char *mode);

/* Adds up the hits of the spots at the same place. With overlapping, the two may have counted the
 * same tests, and the larger number is taken. a may be NULL. */
FileCoverage *file_coverage_merge(const FileCoverage *a, const FileCoverage *b,
                                  gboolean overlapping);

FileCoverage *file_coverage_ref(const FileCoverage *file);
void file_coverage_unref(FileCoverage *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FileCoverage, file_coverage_unref)

/* Adds the fields of istanbul's format to object. The path is relative to base unless it is NULL.
 */
void file_coverage_describe(const FileCoverage *file, const char *base, cJSON *object);

/* An empty project's coverage, which unrefs the files added to it. */
GPtrArray *coverage_new(void);

/* Merges file, which is borrowed, into its place. */
void coverage_add(GPtrArray *coverage, const FileCoverage *file);

/* To and from an array of files in istanbul's format. base is as above. */
cJSON *coverage_describe(const GPtrArray *coverage, const char *base);
GPtrArray *coverage_parse(const cJSON *files, const char *base);

Ratio coverage_total(const GPtrArray *coverage, Measure measure);

/* Rounded down to two decimals. Nothing to cover is 100. */
double ratio_percent(Ratio ratio);

/* A line for each threshold that is not met, or NULL. One below 0 is unset. The caller frees it. */
char *coverage_shortfall(const GPtrArray *coverage, const double thresholds[MEASURE_COUNT]);

/* For the files of this module: takes spots, which are in order, and hits. */
FileCoverage *file_coverage_new(const char *path, GArray *spots, double *hits);
int spot_compare(const Spot *a, const Spot *b);
