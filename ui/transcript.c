#include "ui/transcript.h"

#include <string.h>

enum {
    MAX_LINES = 20000,
    MAX_BYTES = 2 * 1024 * 1024,
    LINE_BYTES = 2000
};

void transcript_init(Transcript *transcript)
{
    *transcript = (Transcript){g_ptr_array_new_with_free_func(g_free)};
}

void transcript_destroy(Transcript *transcript)
{
    g_ptr_array_unref(transcript->lines);
}

void transcript_clear(Transcript *transcript)
{
    g_ptr_array_set_size(transcript->lines, 0);
    *transcript = (Transcript){transcript->lines};
}

/* A quarter at a time, so that the rest are seldom moved. */
static void drop_oldest(Transcript *transcript)
{
    guint count = transcript->lines->len / 4;
    for (guint i = 0; i < count; i++)
        transcript->bytes -= strlen(((TranscriptLine *)transcript->lines->pdata[i])->text);
    g_ptr_array_remove_range(transcript->lines, 0, count);
    transcript->dropped += count;
}

static TranscriptLine *take_unfinished(Transcript *transcript, Origin origin)
{
    GPtrArray *lines = transcript->lines;
    const TranscriptLine *last = lines->len ? lines->pdata[lines->len - 1] : NULL;
    if (!last || !last->unfinished || !origin.node || last->origin.node != origin.node ||
        last->origin.epoch != origin.epoch)
        return NULL;
    return g_ptr_array_steal_index(lines, lines->len - 1);
}

static gboolean repeats(const TranscriptLine *line, const TranscriptLine *last)
{
    const Origin *a = &line->origin, *b = &last->origin;
    return a->node && a->node == b->node && a->epoch == b->epoch && a->file == b->file &&
           a->line == b->line && !line->unfinished && g_str_equal(line->text, last->text);
}

static void fold_last(Transcript *transcript)
{
    GPtrArray *lines = transcript->lines;
    TranscriptLine *line = lines->pdata[lines->len - 1];
    TranscriptLine *before = lines->len > 1 ? lines->pdata[lines->len - 2] : NULL;
    if (!before || !repeats(line, before))
        return;
    before->repeats++;
    transcript->bytes -= strlen(line->text);
    g_ptr_array_remove_index(lines, lines->len - 1);
}

/* Returns the rest of text. */
static const char *add_line(Transcript *transcript, Origin origin, const char *text)
{
    TranscriptLine *line = take_unfinished(transcript, origin);
    gsize kept = line ? strlen(line->text) : 0;
    gsize length = 0;
    while (text[length] && text[length] != '\n' && kept + length < LINE_BYTES)
        length++;
    for (int extra = 0; extra < 3 && (text[length] & 0xc0) == 0x80; extra++)
        length++;

    line = g_realloc(line, sizeof *line + kept + length + 1);
    line->origin = origin;
    line->repeats = 0;
    line->unfinished = text[length] == '\0' && kept + length < LINE_BYTES;
    memcpy(line->text + kept, text, length);
    line->text[kept + length] = '\0';
    g_ptr_array_add(transcript->lines, line);
    transcript->bytes += length;
    fold_last(transcript);
    return text + length + (text[length] == '\n');
}

void transcript_add(Transcript *transcript, Origin origin, const char *text)
{
    while (*text) {
        text = add_line(transcript, origin, text);
        if (transcript->lines->len > MAX_LINES || transcript->bytes > MAX_BYTES)
            drop_oldest(transcript);
    }
}
