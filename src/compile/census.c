#include "compile/census.h"

#include <string.h>

#include "base/path.h"
#include "compile/declarations.h"
#include "compile/pattern.h"

typedef struct {
    GHashTable *names; /* as declarations_scan gives them */
    gboolean needs_module;
} Sheet;

/* The number of files in which a name is each of these. */
typedef struct {
    gint types, values, enums, ambient_enums;
    gboolean was_asked;
} Tally;

struct Census {
    Disk *disk;
    const Tsconfig *tsconfig;
    GHashTable *sheets;  /* Entry to Sheet */
    GHashTable *tallies; /* a name to its Tally */
    GHashTable *enums;   /* the set of names that are const enums, borrowed from tallies */
    gint ambient_enums, modules;
    gboolean is_thorough; /* until a question needs more, the sheets have only const enums */
    guint64 answers; /* a sum over all that was asked or could be, to see whether any changed */
};

static void sheet_free(gpointer data)
{
    Sheet *sheet = data;
    g_hash_table_unref(sheet->names);
    g_free(sheet);
}

static Tally *tally_of(Census *census, const char *name, char **key)
{
    Tally *tally = NULL;
    if (!g_hash_table_lookup_extended(census->tallies, name, (gpointer *)key, (gpointer *)&tally)) {
        *key = g_strdup(name);
        tally = g_new0(Tally, 1);
        g_hash_table_insert(census->tallies, *key, tally);
    }
    return tally;
}

static NameKind kind_of(const Tally *tally)
{
    if (tally->types > 0)
        return NAME_TYPE;
    return tally->values > 0 ? NAME_VALUE : NAME_UNKNOWN;
}

static guint64 answer_of(const char *name, const Tally *tally)
{
    gint64 answer = (tally->was_asked ? kind_of(tally) : NAME_UNKNOWN) * 4 +
                    (tally->enums > 0) * 2 + (tally->ambient_enums > 0);
    return answer ? hash_join_int(hash_text(name), answer).low : 0;
}

/* step is 1 to count a file in, and -1 to count it out. */
static void count_sheet(Census *census, const Sheet *sheet, gint step)
{
    census->modules += sheet->needs_module ? step : 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, sheet->names);
    for (gpointer name, value; g_hash_table_iter_next(&each, &name, &value);) {
        guint bits = GPOINTER_TO_UINT(value);
        char *key = NULL;
        Tally *tally = tally_of(census, name, &key);
        census->answers -= answer_of(name, tally);
        tally->types += bits == DECLARED_TYPE ? step : 0;
        tally->values += bits & DECLARED_VALUE ? step : 0;
        tally->enums += bits & DECLARED_CONST_ENUM ? step : 0;
        tally->ambient_enums += bits & DECLARED_AMBIENT_ENUM ? step : 0;
        census->ambient_enums += bits & DECLARED_AMBIENT_ENUM ? step : 0;
        census->answers += answer_of(name, tally);
        if (tally->enums + tally->ambient_enums > 0)
            g_hash_table_add(census->enums, key);
        else
            g_hash_table_remove(census->enums, key);
    }
}

static void read_entry(Census *census, Entry *entry)
{
    const Sheet *old = g_hash_table_lookup(census->sheets, entry);
    if (old)
        count_sheet(census, old, -1);
    g_autofree char *text = NULL;
    if (entry->kind != ENTRY_FILE || !g_file_get_contents(entry->path, &text, NULL, NULL))
        text = g_strdup("");
    Sheet *sheet = g_new0(Sheet, 1);
    if (census->is_thorough)
        *sheet = (Sheet){declarations_scan(entry->path, text), declarations_need_module(text)};
    else
        sheet->names = declarations_scan_enums(entry->path, text);
    g_hash_table_insert(census->sheets, entry, sheet);
    count_sheet(census, sheet, 1);
}

static void make_thorough(Census *census)
{
    if (census->is_thorough)
        return;
    census->is_thorough = TRUE;
    g_autoptr(GList) entries = g_hash_table_get_keys(census->sheets);
    for (const GList *each = entries; each; each = each->next)
        read_entry(census, each->data);
}

static gboolean is_typescript(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension &&
           g_strv_contains((const char *const[]){".ts", ".tsx", ".mts", ".cts", NULL}, extension);
}

/* Reads the files at or beneath path that are not known yet. Links to folders are not followed. */
static void discover(Census *census, const char *path)
{
    if (is_typescript(path) && tsconfig_covers(census->tsconfig, path)) {
        Entry *entry = disk_lookup(census->disk, path);
        if (!g_hash_table_contains(census->sheets, entry))
            read_entry(census, entry);
        return;
    }
    if (!tsconfig_reaches(census->tsconfig, path) || g_file_test(path, G_FILE_TEST_IS_SYMLINK))
        return;
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        if (strcmp(name, "node_modules") != 0)
            discover(census, child);
    }
}

Census *census_new(Disk *disk, const Tsconfig *tsconfig)
{
    Census *census = g_new0(Census, 1);
    census->disk = disk;
    census->tsconfig = tsconfig;
    census->sheets = g_hash_table_new_full(NULL, NULL, NULL, sheet_free);
    census->tallies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    census->enums = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char *top = tsconfig_top(tsconfig);
    discover(census, top);
    return census;
}

void census_free(Census *census)
{
    g_hash_table_unref(census->enums);
    g_hash_table_unref(census->tallies);
    g_hash_table_unref(census->sheets);
    g_free(census);
}

static guint64 all_answers(const Census *census)
{
    return census->answers + (census->modules > 0);
}

const Entry *census_refresh(Census *census, const GPtrArray *paths, const DiskChanges *changes)
{
    const guint64 before = all_answers(census);
    const Entry *cause = NULL;
    for (guint i = 0; i < changes->touched->len; i++) {
        Entry *entry = changes->touched->pdata[i];
        if (g_hash_table_contains(census->sheets, entry))
            read_entry(census, entry);
        if (!cause && all_answers(census) != before)
            cause = entry;
    }
    for (guint i = 0; i < paths->len; i++) {
        if (!path_is_installed(paths->pdata[i]))
            discover(census, paths->pdata[i]);
        if (!cause && all_answers(census) != before)
            cause = disk_lookup(census->disk, paths->pdata[i]);
    }
    return cause;
}

NameKind census_kind_of(Census *census, const char *name)
{
    make_thorough(census);
    char *key = NULL;
    Tally *tally = tally_of(census, name, &key);
    census->answers -= answer_of(name, tally);
    tally->was_asked = TRUE;
    census->answers += answer_of(name, tally);
    return kind_of(tally);
}

const char *census_enum_in(const Census *census, const char *text)
{
    const char *first = NULL;
    GHashTableIter each;
    g_hash_table_iter_init(&each, census->enums);
    for (gpointer name; census->ambient_enums > 0 && g_hash_table_iter_next(&each, &name, NULL);) {
        if ((!first || strcmp(name, first) < 0) && pattern_find_word(text, name))
            first = name;
    }
    return first;
}

gboolean census_has_ambient_enum(const Census *census)
{
    return census->ambient_enums > 0;
}

gboolean census_needs_modules(Census *census)
{
    make_thorough(census);
    return census->modules > 0;
}
