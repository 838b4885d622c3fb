#include "impact/impact.h"

#include <string.h>

#include "impact/edit.h"
#include "store/texts.h"

struct Impact {
    char *root, *cache_dir;
    Disk *disk;
    Git *git;
    GHashTable *usages; /* by key_of; NULL for one that the cache lacks */
    GHashTable *kept;   /* the set of the low halves of the versions whose text has been seen to */
    GHashTable *edits;  /* by the low half of the hash of two versions; NULL if a text is missing */
    GHashTable *lists;  /* an interned text of functions to its list */
};

static void free_edit(gpointer edit)
{
    if (edit)
        edit_free(edit);
}

Impact *impact_new(const char *root, const char *cache_dir, Disk *disk, Git *git)
{
    const Impact impact = {
        g_strdup(root),
        g_strdup(cache_dir),
        disk,
        git,
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)usage_free),
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, free_edit),
        g_hash_table_new_full(NULL, NULL, (GDestroyNotify)g_ref_string_release,
                              (GDestroyNotify)g_array_unref),
    };
    return g_memdup2(&impact, sizeof impact);
}

void impact_free(Impact *impact)
{
    g_hash_table_unref(impact->usages);
    g_hash_table_unref(impact->kept);
    g_hash_table_unref(impact->edits);
    g_hash_table_unref(impact->lists);
    g_free(impact->root);
    g_free(impact->cache_dir);
    g_free(impact);
}

void impact_rest(Impact *impact)
{
    g_hash_table_remove_all(impact->edits);
    g_hash_table_remove_all(impact->lists);
    g_hash_table_remove_all(impact->kept);
}

/* The record */

void impact_keep_text(Impact *impact, Entry *entry)
{
    Hash version = entry_fingerprint(entry, ASPECT_CONTENT);
    if (!g_hash_table_add(impact->kept, g_memdup2(&version.low, sizeof version.low)) ||
        texts_have(impact->cache_dir, version) || repo_ignores(impact->git, entry->path, FALSE))
        return;
    g_autofree char *text = texts_read_file(entry->path);
    if (text && entry_is_current(entry))
        texts_keep(impact->cache_dir, version, text);
}

Usage *impact_read_message(Impact *impact, const cJSON *message, LocateFunc locate, gpointer data)
{
    Usage *usage = usage_new();
    JSON_EACH (module, json_get(message, "modules")) {
        const char *path = json_string(module, "path");
        Entry *entry = path && *path == '/' ? disk_known(impact->disk, path) : NULL;
        if (!entry || entry->kind != ENTRY_FILE)
            continue;
        const ModuleUse use = {g_ref_string_new_intern(path),
                               entry_fingerprint(entry, ASPECT_CONTENT),
                               functions_from_message(module, locate, data)};
        g_array_append_val(usage->modules, use);
        impact_keep_text(impact, entry);
    }
    return usage;
}

static char *key_of(TestKey test)
{
    return g_strconcat(test.project, "\n", test.path, NULL);
}

void impact_keep(Impact *impact, TestKey test, Usage *usage)
{
    usage_save(usage, test, impact->root, impact->cache_dir);
    g_hash_table_insert(impact->usages, key_of(test), usage);
}

const Usage *impact_usage(Impact *impact, TestKey test)
{
    g_autofree char *key = key_of(test);
    gpointer usage = NULL;
    if (!g_hash_table_lookup_extended(impact->usages, key, NULL, &usage)) {
        usage = usage_restore(test, impact->root, impact->cache_dir);
        g_hash_table_insert(impact->usages, g_steal_pointer(&key), usage);
    }
    return usage;
}

/* Guessing */

static Hash version_now(const Impact *impact, const ModuleUse *use)
{
    Entry *entry = disk_known(impact->disk, use->path);
    return entry_fingerprint(entry ? entry : disk_lookup(impact->disk, use->path), ASPECT_CONTENT);
}

/* NULL if one of the texts is not to be had. */
static const Edit *edit_since(Impact *impact, const ModuleUse *use)
{
    guint64 key = hash_join(use->version, version_now(impact, use)).low;
    gpointer edit = NULL;
    if (g_hash_table_lookup_extended(impact->edits, &key, NULL, &edit))
        return edit;
    g_autofree char *before = texts_find(impact->cache_dir, use->version);
    g_autofree char *after = before ? texts_read_file(use->path) : NULL;
    edit = after ? edit_new(before, after) : NULL;
    g_hash_table_insert(impact->edits, g_memdup2(&key, sizeof key), edit);
    return edit;
}

static const GArray *functions_of(Impact *impact, const ModuleUse *use)
{
    GArray *list = g_hash_table_lookup(impact->lists, use->functions);
    if (!list) {
        list = functions_list(use->functions);
        g_hash_table_insert(impact->lists, g_ref_string_acquire(use->functions), list);
    }
    return list;
}

static Guess guess_at(const ModuleUse *use, const GArray *functions, Position place)
{
    const Function *function = functions_find(functions, place, FALSE);
    const Function *named = functions_find(functions, place, TRUE);
    if (!function)
        return (Guess){ODDS_UNKNOWN, use->path, ""};
    gboolean is_alike = named && named->has_run == function->has_run;
    return (Guess){function->has_run ? ODDS_RUNS : ODDS_MISSES, use->path,
                   is_alike ? named->name : ""};
}

static Guess stronger(Guess a, Guess b)
{
    return b.odds > a.odds || !a.path ? b : a;
}

/* The test file's own text is read only if something is looked for in it. */
typedef struct {
    const char *path;
    char *text;
} TestText;

static gboolean holds(TestText *test, const char *word)
{
    if (!test->text)
        test->text = texts_read_file(test->path);
    return test->text && strstr(test->text, word);
}

static Guess guess_change(const ModuleUse *use, const GArray *functions, const Change *change,
                          TestText *test)
{
    Guess first = guess_at(use, functions, change->first);
    Guess last = guess_at(use, functions, change->last);
    gboolean is_added = change->last.column == 0;
    Guess guess = is_added ? last : stronger(first, last);
    if (guess.odds == ODDS_UNKNOWN && change->declared && holds(test, change->declared))
        return (Guess){ODDS_NAMES, use->path, g_intern_string(change->declared)};
    return guess;
}

static Guess guess_module(Impact *impact, const ModuleUse *use, TestText *test)
{
    const Edit *edit = edit_since(impact, use);
    if (!edit)
        return (Guess){ODDS_UNKNOWN, use->path, ""};
    Guess guess = {ODDS_MISSES};
    for (guint i = 0; i < edit->changes->len; i++) {
        const Change *change = &g_array_index(edit->changes, Change, i);
        guess = stronger(guess, guess_change(use, functions_of(impact, use), change, test));
    }
    for (guint i = 0; guess.odds != ODDS_MISSES && i < edit->words->len; i++) {
        if (holds(test, edit->words->pdata[i]))
            return (Guess){ODDS_HOLDS, use->path, g_intern_string(edit->words->pdata[i])};
    }
    return guess;
}

Guess impact_guess(Impact *impact, TestKey test)
{
    const Usage *usage = impact_usage(impact, test);
    TestText text = {test.path};
    Guess guess = {ODDS_MISSES};
    for (guint i = 0; usage && i < usage->modules->len; i++) {
        const ModuleUse *use = &g_array_index(usage->modules, ModuleUse, i);
        Guess own = hash_equal(use->version, version_now(impact, use))
                        ? (Guess){0}
                        : guess_module(impact, use, &text);
        guess = own.path ? stronger(guess, own) : guess;
    }
    g_free(text.text);
    if (guess.odds == ODDS_MISSES && (!guess.path || usage->is_opaque))
        guess.odds = ODDS_UNKNOWN;
    return guess;
}

Guess impact_guess_line(Impact *impact, TestKey test, const char *path, guint line)
{
    const Usage *usage = impact_usage(impact, test);
    const ModuleUse *use = usage ? usage_find(usage, path) : NULL;
    if (!use)
        return (Guess){ODDS_MISSES, .word = ""};
    const GArray *functions = functions_of(impact, use);
    for (guint i = 0; line == 0 && i < functions->len; i++) {
        const Function *function = &g_array_index(functions, Function, i);
        if (function->has_run)
            return (Guess){ODDS_RUNS, use->path, function->name};
    }
    gboolean is_current = hash_equal(use->version, version_now(impact, use));
    const Edit *edit = is_current ? NULL : edit_since(impact, use);
    if (line == 0 || (!is_current && !edit))
        return (Guess){ODDS_UNKNOWN, use->path, ""};
    return guess_at(use, functions,
                    (Position){edit ? edit_line_before(edit, line) : line, G_MAXUINT});
}

gboolean impact_add_functions(Impact *impact, const ModuleUse *use, GArray *functions)
{
    const GArray *own = functions_of(impact, use);
    for (guint i = 0; i < own->len; i++) {
        const Function *function = &g_array_index(own, Function, i);
        Function *known = (Function *)functions_find(functions, function->start, FALSE);
        if (known && known->start.line == function->start.line)
            known->has_run |= function->has_run;
        else
            g_array_append_val(functions, *function);
    }
    return hash_equal(use->version, version_now(impact, use));
}
