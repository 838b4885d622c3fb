/* Coverage to and from istanbul's format. What is read comes from a test's process, or from a file,
 * so it may be anything. */

#include <string.h>

#include "base/path.h"
#include "event/file_coverage.h"

typedef struct {
    Spot spot;
    double hits;
} Counted;

static Span span_of(const cJSON *range)
{
    const cJSON *start = json_get(range, "start"), *end = json_get(range, "end");
    return (Span){json_uint(start, "line"), json_uint(start, "column"), json_uint(end, "line"),
                  json_uint(end, "column")};
}

static const char *name_of(const cJSON *item, const char *key)
{
    const char *text = json_string(item, key);
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    return g_intern_string(valid);
}

static void add_counted(GArray *all, Spot spot, const cJSON *hits)
{
    const Counted counted = {spot, cJSON_IsNumber(hits) ? CLAMP(hits->valuedouble, 0, 1e15) : 0};
    if (spot.owner.line > 0)
        g_array_append_val(all, counted);
}

static void read_statement(GArray *all, const cJSON *item, const cJSON *hits)
{
    add_counted(all, (Spot){MEASURE_STATEMENTS, span_of(item), span_of(item)}, hits);
}

static void read_function(GArray *all, const cJSON *item, const cJSON *hits)
{
    const Spot spot = {MEASURE_FUNCTIONS, span_of(json_get(item, "decl")),
                       span_of(json_get(item, "loc")), .name = name_of(item, "name")};
    add_counted(all, spot, hits);
}

static void read_branch(GArray *all, const cJSON *item, const cJSON *hits)
{
    Spot spot = {MEASURE_BRANCHES, span_of(json_get(item, "loc")), .name = name_of(item, "type")};
    hits = hits ? hits->child : NULL;
    JSON_EACH (arm, json_get(item, "locations")) {
        spot.span = span_of(arm);
        add_counted(all, spot, hits);
        spot.arm++;
        hits = hits ? hits->next : NULL;
    }
}

static void read_map(GArray *all, const cJSON *map, const cJSON *counts,
                     void (*read)(GArray *all, const cJSON *item, const cJSON *hits))
{
    /* The two have their keys in the same order, as a rule, and a search for each is quadratic. */
    const cJSON *hits = counts ? counts->child : NULL;
    JSON_EACH (item, cJSON_IsObject(map) ? map : NULL) {
        if (!hits || g_strcmp0(hits->string, item->string) != 0)
            hits = json_get(counts, item->string);
        read(all, item, hits);
        hits = hits ? hits->next : NULL;
    }
}

static int compare_counted(gconstpointer a, gconstpointer b)
{
    return spot_compare(&((const Counted *)a)->spot, &((const Counted *)b)->spot);
}

static gboolean are_equal(const GArray *a, const GArray *b)
{
    for (guint i = 0; a->len == b->len && i < a->len; i++) {
        const Spot *left = &g_array_index(a, Spot, i), *right = &g_array_index(b, Spot, i);
        if (spot_compare(left, right) != 0 || left->name != right->name ||
            memcmp(&left->span, &right->span, sizeof(Span)) != 0)
            return FALSE;
    }
    return a->len == b->len;
}

FileCoverage *file_coverage_parse(const cJSON *data, const char *base, const FileCoverage *like)
{
    if (!json_string(data, "path"))
        return NULL;
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Counted));
    read_map(all, json_get(data, "statementMap"), json_get(data, "s"), read_statement);
    read_map(all, json_get(data, "fnMap"), json_get(data, "f"), read_function);
    read_map(all, json_get(data, "branchMap"), json_get(data, "b"), read_branch);
    g_array_sort(all, compare_counted);

    g_autoptr(GArray) spots = g_array_sized_new(FALSE, FALSE, sizeof(Spot), all->len);
    double *hits = g_new0(double, all->len + 1);
    for (guint i = 0; i < all->len; i++) {
        const Counted *counted = &g_array_index(all, Counted, i);
        if (i == 0 || compare_counted(counted - 1, counted) != 0)
            g_array_append_val(spots, counted->spot);
        hits[spots->len - 1] += counted->hits;
    }
    g_autofree char *path = g_canonicalize_filename(json_string(data, "path"), base);
    gboolean shares = like && are_equal(like->spots, spots);
    FileCoverage *file = file_coverage_new(path, g_array_ref(shares ? like->spots : spots), hits);
    file->is_erased = json_bool(data, "erased");
    return file;
}

static void add_place(cJSON *range, const char *key, guint line, guint column)
{
    cJSON *place = cJSON_AddObjectToObject(range, key);
    if (line > 0) {
        cJSON_AddNumberToObject(place, "line", line);
        cJSON_AddNumberToObject(place, "column", column);
    }
}

static cJSON *range_of(Span span)
{
    cJSON *range = cJSON_CreateObject();
    add_place(range, "start", span.line, span.column);
    add_place(range, "end", span.end_line, span.end_column);
    return range;
}

/* A function, or a branch with no arms yet. */
static cJSON *describe_spot(const Spot *spot)
{
    gboolean is_function = spot->kind == MEASURE_FUNCTIONS;
    cJSON *item = cJSON_CreateObject();
    json_add_string(item, is_function ? "name" : "type", spot->name);
    cJSON_AddNumberToObject(item, "line", is_function ? spot->span.line : spot->owner.line);
    cJSON_AddItemToObject(item, "loc", range_of(is_function ? spot->span : spot->owner));
    cJSON_AddItemToObject(item, is_function ? "decl" : "locations",
                          is_function ? range_of(spot->owner) : cJSON_CreateArray());
    return item;
}

static void describe_kind(const FileCoverage *file, Measure kind, cJSON *map, cJSON *counts)
{
    cJSON *item = NULL, *hits = NULL;
    for (guint i = 0, next_id = 0; i < file->spots->len; i++) {
        const Spot *spot = &g_array_index(file->spots, Spot, i);
        if (spot->kind != kind)
            continue;
        if (spot->arm == 0) {
            g_autofree char *id = g_strdup_printf("%u", next_id++);
            item = kind == MEASURE_STATEMENTS ? range_of(spot->span) : describe_spot(spot);
            hits =
                kind == MEASURE_BRANCHES ? cJSON_CreateArray() : cJSON_CreateNumber(file->hits[i]);
            cJSON_AddItemToObject(map, id, item);
            cJSON_AddItemToObject(counts, id, hits);
        }
        if (kind == MEASURE_BRANCHES) {
            cJSON_AddItemToArray(cJSON_GetObjectItem(item, "locations"), range_of(spot->span));
            cJSON_AddItemToArray(hits, cJSON_CreateNumber(file->hits[i]));
        }
    }
}

void file_coverage_describe(const FileCoverage *file, const char *base, cJSON *object)
{
    static const struct {
        Measure kind;
        const char *map, *counts;
    } parts[] = {
        {MEASURE_STATEMENTS, "statementMap", "s"},
        {MEASURE_FUNCTIONS, "fnMap", "f"},
        {MEASURE_BRANCHES, "branchMap", "b"},
    };
    g_autofree char *path = base ? path_relative(file->path, base) : g_strdup(file->path);
    json_add_string(object, "path", path);
    if (file->is_erased)
        cJSON_AddTrueToObject(object, "erased");
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++) {
        cJSON *map = cJSON_AddObjectToObject(object, parts[i].map);
        describe_kind(file, parts[i].kind, map, cJSON_AddObjectToObject(object, parts[i].counts));
    }
}

cJSON *coverage_describe(const GPtrArray *coverage, const char *base)
{
    cJSON *files = cJSON_CreateArray();
    for (guint i = 0; i < coverage->len; i++) {
        cJSON *file = cJSON_CreateObject();
        file_coverage_describe(coverage->pdata[i], base, file);
        cJSON_AddItemToArray(files, file);
    }
    return files;
}

GPtrArray *coverage_parse(const cJSON *files, const char *base)
{
    GPtrArray *coverage = coverage_new();
    JSON_EACH (data, files) {
        g_autoptr(FileCoverage) file = file_coverage_parse(data, base, NULL);
        if (file)
            coverage_add(coverage, file);
    }
    return coverage;
}
