#include "support.h"

#include <string.h>

#include "base/path.h"
#include "ui/theme.h"

static Theme *load_text(const char *text, gboolean unicode, GError **error)
{
    g_autoptr(Scratch) dir = scratch_new();
    return theme_load(scratch_write(dir, "mine.theme", text), unicode, error);
}

static void assert_refused(const char *text, const char *place, const char *advice)
{
    g_autoptr(GError) error = NULL;
    assert_null(load_text(text, TRUE, &error));
    if (!strstr(error->message, place) || !strstr(error->message, advice))
        fail_msg("%s", error->message);
}

static void shipped_themes_set_every_role_and_tell_states_apart(void **state)
{
    const char *const names[] = {"classic", "slate", "light", "high-contrast", "mono"};
    for (gsize i = 0; i < G_N_ELEMENTS(names) * 2; i++) {
        g_autoptr(Theme) theme = theme_load(names[i / 2], i % 2, NULL);
        assert_non_null(theme);
        assert_int_equal(theme->coloured, !g_str_equal(names[i / 2], "mono"));
        for (int glyph = 0; glyph < GLYPH_COUNT; glyph++) {
            assert_true(*theme->glyphs[glyph]);
            assert_true(theme->unicode || g_str_is_ascii(theme->glyphs[glyph]));
            for (int other = 0; other < glyph && glyph <= GLYPH_FLAKY; other++)
                assert_string_not_equal(theme->glyphs[glyph], theme->glyphs[other]);
        }

        g_autofree char *name = g_strdup_printf("themes/%s.theme", names[i / 2]);
        g_autofree char *path = path_of_libexec(name);
        g_autoptr(GKeyFile) file = g_key_file_new();
        assert_true(g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, NULL));
        for (int role = 0; role < ROLE_COUNT; role++)
            assert_true(g_key_file_has_key(file, "roles", role_name(role), NULL));
    }
}

static void file_with_a_mark_and_crlf_is_laid_over_classic(void **state)
{
    g_autoptr(Theme) theme =
        load_text("\xef\xbb\xbf# Mine\r\n[theme]\r\nversion = 1  # note\r\n[roles]\r\n"
                  "failed = bold #ff8000 on 17 \r\n[glyphs]\r\nfailed = !\r\n",
                  TRUE, NULL);
    assert_int_equal(theme->styles[ROLE_FAILED].fg, COLOUR_RGB | 0xff8000);
    assert_int_equal(theme->styles[ROLE_FAILED].bg, COLOUR_INDEXED | 17);
    assert_int_equal(theme->styles[ROLE_FAILED].attributes, STYLE_BOLD);
    assert_string_equal(theme->glyphs[GLYPH_FAILED], "!");
    assert_string_equal(theme->glyphs[GLYPH_PASSED], "✓");
}

static void mistakes_give_the_line_and_the_nearest_name(void **state)
{
    assert_refused("[roles]\npassed = green\n\nfaild = red\ntodo = red",
                   "mine.theme:4:", "\"failed\"");
    assert_refused("[roles]\npassed = bold gren\n", "mine.theme:2:", "\"green\"");
    assert_refused("[roles]\npassed = 256\n", "mine.theme:2:", "0 to 255");
    assert_refused("# Mine\n[role]\npassed = red\n", "mine.theme:2:", "\"roles\"");
    assert_refused("[roles]\ntodo = red\njust words\n", "mine.theme:3:", "name = value");
    assert_refused("passed = red\n", "mine.theme:1:", "[roles]");
    assert_refused("[theme]\nversion = 2\n", "mine.theme:2:", "Update perch");
}

static void a_glyph_is_one_column(void **state)
{
    assert_refused("[glyphs]\npassed = ok\n", "mine.theme:2:", "one column");
    assert_refused("[glyphs]\npassed = 好\n", "mine.theme:2:", "one column");
    assert_refused("[glyphs]\npassed = \033\n", "mine.theme:2:", "one column");
    assert_refused("[glyphs]\npassed =\n", "mine.theme:2:", "one column");
}

static void huge_file_is_refused(void **state)
{
    g_autofree char *text = g_strnfill(100000, '\n');
    assert_refused(text, "mine.theme", "64 KiB");
}

static void colours_fit_what_the_terminal_has(void **state)
{
    assert_int_equal(colour_number(COLOUR_NONE, 256), -1);
    assert_int_equal(colour_number(COLOUR_INDEXED | 9, 256), 9);
    assert_int_equal(colour_number(COLOUR_INDEXED | 9, 8), 1);
    assert_int_equal(colour_number(COLOUR_INDEXED | 160, 8), 1);
    assert_int_equal(colour_number(COLOUR_RGB | 0xff8700, 256), 208);
    assert_int_equal(colour_number(COLOUR_RGB | 0xff8700, 1 << 24), 0xff8700);
}

int main(void)
{
    g_setenv("XDG_CONFIG_HOME", "/nonexistent", TRUE);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shipped_themes_set_every_role_and_tell_states_apart),
        cmocka_unit_test(file_with_a_mark_and_crlf_is_laid_over_classic),
        cmocka_unit_test(mistakes_give_the_line_and_the_nearest_name),
        cmocka_unit_test(a_glyph_is_one_column),
        cmocka_unit_test(huge_file_is_refused),
        cmocka_unit_test(colours_fit_what_the_terminal_has),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
