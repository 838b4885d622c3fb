#include "explain/edits.h"

#include <string.h>

#include "explain/narrow.h"
#include "git/hunks.h"

enum {
    MOST_DESCRIBED = 30,
    MOST_LINES = 20, /* of each side */
    MOST_LINE_BYTES = 300,

    WEIGHT_NOT_RUN = 1,
    WEIGHT_UNKNOWN = 3,
    WEIGHT_RUN = 6,
};

typedef struct {
    const char *start, *end;
} Span;

typedef struct {
    char *path, *before, *after;
    GPtrArray *hunks; /* EditedHunk, in the order of the text */
} EditedFile;

typedef struct {
    const EditedFile *file;
    Span removed, added;
    guint line; /* in the present text, from 1 */
    guint weight, rank;
    const char *function; /* interned; may be empty */
} EditedHunk;

struct Edits {
    GPtrArray *files, *unknown;
    GPtrArray *ranked; /* EditedHunk */
    GArray *weights;
};

static void edited_file_free(gpointer data)
{
    EditedFile *file = data;
    g_free(file->path);
    g_free(file->before);
    g_free(file->after);
    g_ptr_array_unref(file->hunks);
    g_free(file);
}

Edits *edits_new(void)
{
    const Edits edits = {g_ptr_array_new_with_free_func(edited_file_free),
                         g_ptr_array_new_with_free_func(g_free), g_ptr_array_new(),
                         g_array_new(FALSE, FALSE, sizeof(guint))};
    return g_memdup2(&edits, sizeof edits);
}

void edits_free(Edits *edits)
{
    g_ptr_array_unref(edits->files);
    g_ptr_array_unref(edits->unknown);
    g_ptr_array_unref(edits->ranked);
    g_array_unref(edits->weights);
    g_free(edits);
}

static const char *skip_lines(const char *at, guint count)
{
    for (; count > 0 && *at; count--) {
        at = strchrnul(at, '\n');
        at += *at != '\0';
    }
    return at;
}

static Span span_after(Span last, guint gap, guint count)
{
    const char *start = skip_lines(last.end, gap);
    return (Span){start, skip_lines(start, count)};
}

void edits_add_file(Edits *edits, const char *path, const char *before, const char *after)
{
    EditedFile *file = g_new(EditedFile, 1);
    *file = (EditedFile){g_strdup(path), g_strdup(before), g_strdup(after),
                         g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(edits->files, file);
    g_autoptr(GArray) hunks = hunks_between(before, after);
    EditedHunk edited = {file, {.end = file->before}, {.end = file->after}};
    for (guint i = 0, passed = 0; i < hunks->len; i++) {
        const Hunk *hunk = &g_array_index(hunks, Hunk, i);
        edited.removed = span_after(edited.removed, hunk->new_start - passed, hunk->old_count);
        edited.added = span_after(edited.added, hunk->new_start - passed, hunk->new_count);
        edited.line = hunk->new_start + 1;
        passed = hunk->new_start + hunk->new_count;
        g_ptr_array_add(file->hunks, g_memdup2(&edited, sizeof edited));
        g_ptr_array_add(edits->ranked, file->hunks->pdata[i]);
    }
}

void edits_add_unknown(Edits *edits, const char *path)
{
    g_ptr_array_add(edits->unknown, g_strdup(path));
}

const GPtrArray *edits_unknown(const Edits *edits)
{
    return edits->unknown;
}

static int likelier_first(gconstpointer first, gconstpointer second)
{
    const EditedHunk *a = *(EditedHunk *const *)first, *b = *(EditedHunk *const *)second;
    return a->weight != b->weight ? (int)b->weight - (int)a->weight
                                  : strcmp(a->file->path, b->file->path);
}

void edits_rank(Edits *edits, Impact *impact, TestKey test)
{
    for (guint i = 0; i < edits->ranked->len; i++) {
        EditedHunk *hunk = edits->ranked->pdata[i];
        Guess guess = impact_guess_line(impact, test, hunk->file->path, hunk->line);
        hunk->function = guess.word;
        hunk->weight = guess.odds == ODDS_RUNS                   ? WEIGHT_RUN
                       : guess.odds == ODDS_MISSES && guess.path ? WEIGHT_NOT_RUN
                                                                 : WEIGHT_UNKNOWN;
    }
    g_ptr_array_sort(edits->ranked, likelier_first);
    for (guint i = 0; i < edits->ranked->len; i++) {
        EditedHunk *hunk = edits->ranked->pdata[i];
        hunk->rank = i;
        g_array_append_val(edits->weights, hunk->weight);
    }
}

guint edits_count(const Edits *edits)
{
    return edits->ranked->len;
}

const guint *edits_weights(const Edits *edits)
{
    return (const guint *)(void *)edits->weights->data;
}

char *edits_in_file(const Edits *edits, const char *path)
{
    char *subset = g_strnfill(edits->ranked->len, ITEM_OUT);
    for (guint i = 0; subset[i]; i++) {
        if (g_str_equal(((const EditedHunk *)edits->ranked->pdata[i])->file->path, path))
            subset[i] = ITEM_IN;
    }
    return subset;
}

void edits_vary(const Edits *edits, const char *kept, VariantFunc take, gpointer data)
{
    for (guint i = 0; i < edits->files->len; i++) {
        const EditedFile *file = edits->files->pdata[i];
        g_autoptr(GString) text = g_string_new(NULL);
        const char *rest = file->after;
        for (guint j = 0; j < file->hunks->len; j++) {
            const EditedHunk *hunk = file->hunks->pdata[j];
            if (kept[hunk->rank] == ITEM_IN)
                continue;
            g_string_append_len(text, rest, hunk->added.start - rest);
            g_string_append_len(text, hunk->removed.start, hunk->removed.end - hunk->removed.start);
            rest = hunk->added.end;
        }
        if (!g_str_equal(g_string_append(text, rest)->str, file->after))
            take(file->path, text->str, data);
    }
}

static void add_lines(GString *diff, char sign, Span span)
{
    guint count = 0;
    for (const char *line = span.start; line < span.end; line = skip_lines(line, 1)) {
        if (++count <= MOST_LINES)
            g_string_append_printf(diff, "%c %.*s\n", sign,
                                   (int)MIN(strcspn(line, "\r\n"), MOST_LINE_BYTES), line);
    }
    if (count > MOST_LINES)
        g_string_append_printf(diff, "@@ %u more\n", count - MOST_LINES);
}

void edits_describe(const Edits *edits, const char *subset, cJSON *explanation)
{
    cJSON *list = cJSON_AddArrayToObject(explanation, "edits");
    guint count = 0;
    for (guint i = 0; i < edits->ranked->len; i++) {
        const EditedHunk *hunk = edits->ranked->pdata[i];
        if ((subset && subset[i] != ITEM_IN) || ++count > MOST_DESCRIBED)
            continue;
        g_autoptr(GString) diff = g_string_new(NULL);
        add_lines(diff, '-', hunk->removed);
        add_lines(diff, '+', hunk->added);
        cJSON *item = cJSON_CreateObject();
        json_add_string(item, "file", hunk->file->path);
        cJSON_AddNumberToObject(item, "line", hunk->line);
        json_add_string(item, "function", *hunk->function ? hunk->function : NULL);
        json_add_string(item, "diff", g_strchomp(diff->str));
        cJSON_AddItemToArray(list, item);
    }
    if (count > MOST_DESCRIBED)
        cJSON_AddNumberToObject(explanation, "moreEdits", count - MOST_DESCRIBED);
}
