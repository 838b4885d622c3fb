#include "event/file_coverage.h"

#include <math.h>
#include <string.h>

static const char *const measure_names[] = {"lines", "branches", "functions", "statements"};

static const Spot *spot_at(const FileCoverage *file, guint index)
{
    return &g_array_index(file->spots, Spot, index);
}

static int span_compare(const Span *a, const Span *b)
{
    const guint left[] = {a->line, a->column, a->end_line, a->end_column};
    const guint right[] = {b->line, b->column, b->end_line, b->end_column};
    for (gsize i = 0; i < G_N_ELEMENTS(left); i++) {
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    }
    return 0;
}

int spot_compare(const Spot *a, const Spot *b)
{
    int order = (int)a->kind - (int)b->kind;
    order = order ? order : span_compare(&a->owner, &b->owner);
    if (order == 0 && a->kind == MEASURE_BRANCHES)
        order = strcmp(a->name, b->name);
    return order ? order : (a->arm > b->arm) - (a->arm < b->arm);
}

static void count(FileCoverage *file)
{
    guint line = 0, covered_line = 0;
    for (guint i = 0; i < file->spots->len; i++) {
        const Spot *spot = spot_at(file, i);
        gboolean ran = file->hits[i] > 0;
        file->ratios[spot->kind].total++;
        file->ratios[spot->kind].covered += ran;
        if (spot->kind != MEASURE_STATEMENTS)
            continue;
        file->ratios[MEASURE_LINES].total += spot->span.line != line;
        file->ratios[MEASURE_LINES].covered += ran && spot->span.line != covered_line;
        line = spot->span.line;
        covered_line = ran ? line : covered_line;
    }
}

FileCoverage *file_coverage_new(const char *path, GArray *spots, double *hits)
{
    FileCoverage *file = g_atomic_rc_box_new0(FileCoverage);
    file->path = g_strdup(path);
    file->spots = spots;
    file->hits = hits;
    count(file);
    return file;
}

FileCoverage *file_coverage_new_single(const char *path, gboolean covered)
{
    const Span start = {1, 0, 1, 1};
    const Spot spot = {MEASURE_STATEMENTS, start, start};
    GArray *spots = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof spot), &spot, 1);
    return file_coverage_new(path, spots, g_memdup2(&(double){covered}, sizeof(double)));
}

FileCoverage *file_coverage_ref(const FileCoverage *file)
{
    return g_atomic_rc_box_acquire((FileCoverage *)file);
}

static void clear(gpointer data)
{
    FileCoverage *file = data;
    g_free(file->path);
    g_array_unref(file->spots);
    g_free(file->hits);
}

void file_coverage_unref(FileCoverage *file)
{
    if (file)
        g_atomic_rc_box_release_full(file, clear);
}

FileCoverage *file_coverage_merge(const FileCoverage *a, const FileCoverage *b,
                                  gboolean overlapping)
{
    if (!a)
        return file_coverage_ref(b);
    guint a_count = a->spots->len, b_count = b->spots->len, made = 0;
    gboolean alike = a->spots == b->spots;
    GArray *spots = alike ? g_array_ref(a->spots) : g_array_new(FALSE, FALSE, sizeof(Spot));
    double *hits = g_new0(double, (alike ? a_count : a_count + b_count) + 1);
    for (guint i = 0, j = 0; i < a_count || j < b_count; made++) {
        int order = (i == a_count) - (j == b_count);
        if (order == 0 && !alike)
            order = spot_compare(spot_at(a, i), spot_at(b, j));
        if (!alike)
            g_array_append_vals(spots, order <= 0 ? spot_at(a, i) : spot_at(b, j), 1);
        double left = order <= 0 ? a->hits[i++] : 0, right = order >= 0 ? b->hits[j++] : 0;
        hits[made] = overlapping ? MAX(left, right) : left + right;
    }
    return file_coverage_new(a->path, spots, hits);
}

GPtrArray *coverage_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)file_coverage_unref);
}

void coverage_add(GPtrArray *coverage, const FileCoverage *file)
{
    FileCoverage **files = (FileCoverage **)coverage->pdata;
    guint index = coverage->len;
    while (index > 0 && strcmp(files[index - 1]->path, file->path) > 0)
        index--;
    if (index > 0 && strcmp(files[index - 1]->path, file->path) == 0) {
        g_autoptr(FileCoverage) before = files[index - 1];
        files[index - 1] = file_coverage_merge(before, file, FALSE);
    } else {
        g_ptr_array_insert(coverage, (int)index, file_coverage_ref(file));
    }
}

Ratio coverage_total(const GPtrArray *coverage, Measure measure)
{
    Ratio total = {0};
    for (guint i = 0; i < coverage->len; i++) {
        const FileCoverage *file = coverage->pdata[i];
        total.covered += file->ratios[measure].covered;
        total.total += file->ratios[measure].total;
    }
    return total;
}

double ratio_percent(Ratio ratio)
{
    return ratio.total ? floor(1e4 * ratio.covered / ratio.total) / 1e2 : 100;
}

char *coverage_shortfall(const GPtrArray *coverage, const double thresholds[MEASURE_COUNT])
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
        if (coverage->len == 0 && thresholds[measure] > 0)
            return g_strdup("No file counts for coverage, so its threshold is not met.");
        Ratio ratio = coverage_total(coverage, measure);
        if (ratio_percent(ratio) >= thresholds[measure])
            continue;
        g_string_append_printf(text,
                               "%sCoverage of %s is %g%% (%u of %u), below the threshold of %g%%.",
                               text->len ? "\n" : "", measure_names[measure], ratio_percent(ratio),
                               ratio.covered, ratio.total, thresholds[measure]);
    }
    return text->len ? g_strdup(text->str) : NULL;
}

FileCoverage *file_coverage_new_erased(const char *path, const char *mode)
{
    if (g_str_equal(mode, "ignore"))
        return NULL;
    FileCoverage *file = file_coverage_new_single(path, g_str_equal(mode, "full"));
    file->is_erased = TRUE;
    return file;
}
