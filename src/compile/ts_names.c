#include "compile/ts_names.h"

#include <string.h>

#include "base/path.h"
#include "compile/pattern.h"
#include "compile/ts_declarations.h"

typedef struct {
    GHashTable *names; /* as declarations_scan gives them */
    gboolean needs_module;
} Sheet;

/* The number of files in which a name is each of these. */
typedef struct {
    gint types, values, enums, ambient_enums;
    gboolean was_asked;
} Tally;

struct TsNames {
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

static Tally *tally_of(TsNames *ts_names, const char *name, char **key)
{
    Tally *tally = NULL;
    if (!g_hash_table_lookup_extended(ts_names->tallies, name, (gpointer *)key,
                                      (gpointer *)&tally)) {
        *key = g_strdup(name);
        tally = g_new0(Tally, 1);
        g_hash_table_insert(ts_names->tallies, *key, tally);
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
static void count_sheet(TsNames *ts_names, const Sheet *sheet, gint step)
{
    ts_names->modules += sheet->needs_module ? step : 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, sheet->names);
    for (gpointer name, value; g_hash_table_iter_next(&each, &name, &value);) {
        guint bits = GPOINTER_TO_UINT(value);
        char *key = NULL;
        Tally *tally = tally_of(ts_names, name, &key);
        ts_names->answers -= answer_of(name, tally);
        tally->types += bits == DECLARED_TYPE ? step : 0;
        tally->values += bits & DECLARED_VALUE ? step : 0;
        tally->enums += bits & DECLARED_CONST_ENUM ? step : 0;
        tally->ambient_enums += bits & DECLARED_AMBIENT_ENUM ? step : 0;
        ts_names->ambient_enums += bits & DECLARED_AMBIENT_ENUM ? step : 0;
        ts_names->answers += answer_of(name, tally);
        if (tally->enums + tally->ambient_enums > 0)
            g_hash_table_add(ts_names->enums, key);
        else
            g_hash_table_remove(ts_names->enums, key);
    }
}

static void read_entry(TsNames *ts_names, Entry *entry)
{
    const Sheet *old = g_hash_table_lookup(ts_names->sheets, entry);
    if (old)
        count_sheet(ts_names, old, -1);
    g_autofree char *text = NULL;
    if (entry->kind != ENTRY_FILE || !g_file_get_contents(entry->path, &text, NULL, NULL))
        text = g_strdup("");
    Sheet *sheet = g_new0(Sheet, 1);
    if (ts_names->is_thorough)
        *sheet = (Sheet){declarations_scan(entry->path, text), declarations_need_module(text)};
    else
        sheet->names = declarations_scan_enums(entry->path, text);
    g_hash_table_insert(ts_names->sheets, entry, sheet);
    count_sheet(ts_names, sheet, 1);
}

static void make_thorough(TsNames *ts_names)
{
    if (ts_names->is_thorough)
        return;
    ts_names->is_thorough = TRUE;
    g_autoptr(GList) entries = g_hash_table_get_keys(ts_names->sheets);
    for (const GList *each = entries; each; each = each->next)
        read_entry(ts_names, each->data);
}

static gboolean is_typescript(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension &&
           g_strv_contains((const char *const[]){".ts", ".tsx", ".mts", ".cts", NULL}, extension);
}

/* Reads the files at or beneath path that are not known yet. Links to folders are not followed. */
static void discover(TsNames *ts_names, const char *path)
{
    if (is_typescript(path) && tsconfig_covers(ts_names->tsconfig, path)) {
        Entry *entry = disk_lookup(ts_names->disk, path);
        if (!g_hash_table_contains(ts_names->sheets, entry))
            read_entry(ts_names, entry);
        return;
    }
    if (!tsconfig_reaches(ts_names->tsconfig, path) || g_file_test(path, G_FILE_TEST_IS_SYMLINK))
        return;
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        if (strcmp(name, "node_modules") != 0)
            discover(ts_names, child);
    }
}

TsNames *ts_names_new(Disk *disk, const Tsconfig *tsconfig)
{
    TsNames *ts_names = g_new0(TsNames, 1);
    ts_names->disk = disk;
    ts_names->tsconfig = tsconfig;
    ts_names->sheets = g_hash_table_new_full(NULL, NULL, NULL, sheet_free);
    ts_names->tallies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    ts_names->enums = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char *top = tsconfig_top(tsconfig);
    discover(ts_names, top);
    return ts_names;
}

void ts_names_free(TsNames *ts_names)
{
    g_hash_table_unref(ts_names->enums);
    g_hash_table_unref(ts_names->tallies);
    g_hash_table_unref(ts_names->sheets);
    g_free(ts_names);
}

static guint64 all_answers(const TsNames *ts_names)
{
    return ts_names->answers + (ts_names->modules > 0);
}

const Entry *ts_names_refresh(TsNames *ts_names, const GPtrArray *paths, const DiskChanges *changes)
{
    const guint64 before = all_answers(ts_names);
    const Entry *cause = NULL;
    for (guint i = 0; i < changes->touched->len; i++) {
        Entry *entry = changes->touched->pdata[i];
        if (g_hash_table_contains(ts_names->sheets, entry))
            read_entry(ts_names, entry);
        if (!cause && all_answers(ts_names) != before)
            cause = entry;
    }
    for (guint i = 0; i < paths->len; i++) {
        if (!path_is_installed(paths->pdata[i]))
            discover(ts_names, paths->pdata[i]);
        if (!cause && all_answers(ts_names) != before)
            cause = disk_lookup(ts_names->disk, paths->pdata[i]);
    }
    return cause;
}

NameKind ts_names_kind_of(TsNames *ts_names, const char *name)
{
    make_thorough(ts_names);
    char *key = NULL;
    Tally *tally = tally_of(ts_names, name, &key);
    ts_names->answers -= answer_of(name, tally);
    tally->was_asked = TRUE;
    ts_names->answers += answer_of(name, tally);
    return kind_of(tally);
}

const char *ts_names_enum_in(const TsNames *ts_names, const char *text)
{
    const char *first = NULL;
    GHashTableIter each;
    g_hash_table_iter_init(&each, ts_names->enums);
    for (gpointer name;
         ts_names->ambient_enums > 0 && g_hash_table_iter_next(&each, &name, NULL);) {
        if ((!first || strcmp(name, first) < 0) && pattern_find_word(text, name))
            first = name;
    }
    return first;
}

gboolean ts_names_has_ambient_enum(const TsNames *ts_names)
{
    return ts_names->ambient_enums > 0;
}

gboolean ts_names_needs_modules(TsNames *ts_names)
{
    make_thorough(ts_names);
    return ts_names->modules > 0;
}
