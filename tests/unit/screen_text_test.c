/* What becomes of tests' titles and output on their way to the screen. */

#include "support.h"

#include <locale.h>
#include <string.h>

#include "ui/cells.h"
#include "ui/transcript.h"

/* What would be drawn. It is interned. */
static const char *drawn(const char *text, gboolean unicode)
{
    g_autoptr(GString) out = g_string_new(NULL);
    Cells cells = cells_of(text, -1, unicode);
    for (Cell cell; cells_next(&cells, &cell);) {
        for (const wchar_t *c = cell.chars; *c; c++)
            g_string_append_unichar(out, (gunichar)*c);
    }
    return g_intern_string(out->str);
}

static void control_sequences_are_dropped(void **state)
{
    assert_string_equal(drawn("a\033[2Jb\033]0;title\ac\033]8;;x\033\\d\033(0e\033", TRUE),
                        "abcde");
    assert_string_equal(drawn("a\r\nb\a\b\x7f\xc2\x9b"
                              "c\xe2\x80\x8f",
                              TRUE),
                        "a bc");
}

static void invalid_bytes_are_replaced(void **state)
{
    assert_string_equal(drawn("a\xff\xe2\x80", TRUE), "a���");
}

static void ascii_terminal_gets_only_ascii(void **state)
{
    assert_string_equal(drawn("é好e\xcc\x81\xff", FALSE), "??e?");
}

static void wide_and_combining_characters_have_their_widths(void **state)
{
    assert_int_equal(cells_width(cells_of("好e\xcc\x81🙂", -1, TRUE), 80), 5);
}

static void colours_are_read(void **state)
{
    Cells cells = cells_of("\033[1;31ma\033[22;38;5;200;48;2;1;2;3mb\033[mc", -1, TRUE);
    const Style wanted[] = {
        {COLOUR_INDEXED | 1, COLOUR_NONE, STYLE_BOLD},
        {COLOUR_INDEXED | 200, COLOUR_RGB | 0x010203},
        {COLOUR_NONE},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(wanted); i++) {
        assert_true(cells_next(&cells, &(Cell){0}));
        assert_memory_equal(&cells.style, &wanted[i], sizeof(Style));
    }
}

static void any_bytes_give_printable_cells(void **state)
{
    static const char alphabet[] = "\033\033[]m;38P\\\a\n\t a\xc2\x9b\xcc\x81\xe5\xa5\xbd\xff";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 5000; round++) {
        int length = g_rand_int_range(random, 1, 24);
        g_autofree char *text = g_malloc((gsize)length); /* with no NUL, so ASan sees an overrun */
        for (int i = 0; i < length; i++)
            text[i] = alphabet[g_rand_int_range(random, 0, sizeof alphabet)];
        Cells cells = cells_of(text, length, TRUE);
        for (Cell cell; cells_next(&cells, &cell);) {
            assert_true(cell.width > 0);
            for (const wchar_t *c = cell.chars; *c; c++)
                assert_true(g_unichar_isprint((gunichar)*c));
        }
    }
}

static const char *line_at(const Transcript *transcript, guint index)
{
    return ((TranscriptLine *)transcript->lines->pdata[index])->text;
}

static void pieces_of_a_line_join_only_within_one_test(void **state)
{
    Transcript transcript;
    transcript_init(&transcript);
    transcript_add(&transcript, (Origin){1}, "a");
    transcript_add(&transcript, (Origin){1}, "b\n\nc");
    transcript_add(&transcript, (Origin){2}, "d\n");
    const char *const wanted[] = {"ab", "", "c", "d"};
    assert_int_equal(transcript.lines->len, G_N_ELEMENTS(wanted));
    for (guint i = 0; i < G_N_ELEMENTS(wanted); i++)
        assert_string_equal(line_at(&transcript, i), wanted[i]);
    transcript_destroy(&transcript);
}

static void endless_output_keeps_its_end_in_whole_characters(void **state)
{
    Transcript transcript;
    transcript_init(&transcript);
    g_autoptr(GString) chunk = g_string_new(NULL);
    for (int i = 0; i < 30000; i++)
        g_string_append_unichar(chunk, 0x4e00 + (gunichar)(i % 20000)); /* no line repeats */
    for (int i = 0; i < 100; i++)
        transcript_add(&transcript, (Origin){1}, chunk->str);
    transcript_add(&transcript, (Origin){1}, "\nthe end\n");
    assert_true(transcript.dropped > 0);
    assert_true(transcript.bytes <= 2 * 1024 * 1024);
    for (guint i = 0; i < transcript.lines->len; i++)
        assert_true(g_utf8_validate(line_at(&transcript, i), -1, NULL));
    assert_string_equal(line_at(&transcript, transcript.lines->len - 1), "the end");
    transcript_destroy(&transcript);
}

int main(void)
{
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(control_sequences_are_dropped),
        cmocka_unit_test(invalid_bytes_are_replaced),
        cmocka_unit_test(ascii_terminal_gets_only_ascii),
        cmocka_unit_test(wide_and_combining_characters_have_their_widths),
        cmocka_unit_test(colours_are_read),
        cmocka_unit_test(any_bytes_give_printable_cells),
        cmocka_unit_test(pieces_of_a_line_join_only_within_one_test),
        cmocka_unit_test(endless_output_keeps_its_end_in_whole_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
