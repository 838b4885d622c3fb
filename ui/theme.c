#include "ui/theme.h"

#include <glib/gstdio.h>
#include <string.h>

#include "base/error.h"
#include "base/path.h"
#include "base/text.h"

#define SUFFIX ".theme"
#define FORMAT_VERSION "1"
enum {
    MAX_BYTES = 64 * 1024
};

#define AS_ROLE_NAME(id, name) name,
#define AS_GLYPH_NAME(id, name, ascii) name,
#define AS_ASCII(id, name, ascii) ascii,
static const char *const role_names[] = {THEME_ROLES(AS_ROLE_NAME) NULL};
static const char *const glyph_names[] = {THEME_GLYPHS(AS_GLYPH_NAME) NULL};
static const char *const ascii_glyphs[] = {THEME_GLYPHS(AS_ASCII)};

const char *role_name(Role role)
{
    return role_names[role];
}

static gboolean check_version(Theme *theme, int index, const char *value, GError **error)
{
    g_autofree char *number = g_strndup(value, strcspn(value, "#"));
    return g_str_equal(g_strchomp(number), FORMAT_VERSION) ||
           perch_fail(error, PERCH_ERROR_CONFIG,
                      "this perch reads themes of version " FORMAT_VERSION ", not \"%s\".\n"
                      "Update perch, or choose another theme.",
                      value);
}

static gboolean set_role(Theme *theme, int index, const char *value, GError **error)
{
    return style_parse(value, &theme->styles[index], error);
}

static gboolean set_glyph(Theme *theme, int index, const char *value, GError **error)
{
    gunichar c = g_utf8_get_char_validated(value, -1);
    if (!g_unichar_validate(c) || !g_unichar_isprint(c) || g_unichar_iswide(c) ||
        g_unichar_iszerowidth(c) || *g_utf8_next_char(value))
        return perch_fail(error, PERCH_ERROR_CONFIG,
                          "\"%s\" cannot be a glyph.\nGive one character that is one column wide.",
                          value);
    gboolean drawable = theme->unicode || c < 0x80;
    g_strlcpy(theme->glyphs[index], drawable ? value : ascii_glyphs[index], sizeof *theme->glyphs);
    return TRUE;
}

static const char *const section_names[] = {"theme", "roles", "glyphs", NULL};
static const struct {
    const char *noun;
    const char *const *keys;
    gboolean (*set)(Theme *theme, int index, const char *value, GError **error);
} sections[] = {
    {"setting", (const char *const[]){"version", NULL}, check_version},
    {"role", role_names, set_role},
    {"glyph", glyph_names, set_glyph},
};

static int find_name(const char *name, const char *const *names, const char *noun, GError **error)
{
    for (int i = 0; names[i]; i++) {
        if (g_str_equal(names[i], name))
            return i;
    }
    perch_fail(error, PERCH_ERROR_CONFIG, "there is no %s \"%s\".\nDid you mean \"%s\"?", noun,
               name, text_nearest(name, names));
    return -1;
}

static gboolean apply_section(Theme *theme, GKeyFile *file, const char *name, GError **error)
{
    int section = find_name(name, section_names, "section", error);
    if (section < 0)
        return FALSE;
    g_auto(GStrv) keys = g_key_file_get_keys(file, name, NULL, NULL);
    for (char **key = keys; *key; key++) {
        g_autofree char *value = g_key_file_get_value(file, name, *key, NULL);
        int index = find_name(*key, sections[section].keys, sections[section].noun, error);
        if (index < 0 || !sections[section].set(theme, index, g_strstrip(value), error))
            return FALSE;
    }
    return TRUE;
}

static gboolean apply_text(Theme *theme, const char *text, gsize length, GError **error)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (!g_key_file_load_from_data(file, text, length, G_KEY_FILE_NONE, NULL))
        return perch_fail(error, PERCH_ERROR_CONFIG,
                          "this line cannot be read.\n"
                          "Write \"name = value\" under [roles] or [glyphs], or a # comment.");
    g_auto(GStrv) names = g_key_file_get_groups(file, NULL);
    for (char **name = names; *name; name++) {
        if (!apply_section(theme, file, *name, error))
            return FALSE;
    }
    return TRUE;
}

/* GKeyFile keeps no line numbers, so this bisects for the fewest lines that fail. */
static void explain(Theme *theme, const char *path, const char *text, gsize length, GError **error)
{
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(gsize));
    for (gsize end = 1; end <= length; end++) {
        if (end == length || text[end - 1] == '\n')
            g_array_append_val(ends, end);
    }
    guint low = 0;
    guint high = ends->len - 1;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (apply_text(theme, text, g_array_index(ends, gsize, middle), NULL))
            low = middle + 1;
        else
            high = middle;
    }
    apply_text(theme, text, g_array_index(ends, gsize, low), error);
    g_prefix_error(error, "%s:%u: ", path, low + 1);
}

static gboolean apply_file(Theme *theme, const char *path, GError **error)
{
    GStatBuf status;
    if (g_stat(path, &status) == 0 && (!S_ISREG(status.st_mode) || status.st_size > MAX_BYTES))
        return perch_fail(error, PERCH_ERROR_CONFIG,
                          "%s is not a theme.\nA theme is a text file of at most %d KiB.", path,
                          MAX_BYTES / 1024);
    g_autofree char *contents = NULL;
    g_autoptr(GError) cause = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &contents, &length, &cause))
        return perch_fail(error, PERCH_ERROR_CONFIG,
                          "%s.\nGive --theme the name of a theme or the path of its file.",
                          cause->message);
    gsize mark = g_str_has_prefix(contents, "\xef\xbb\xbf") ? 3 : 0;
    if (apply_text(theme, contents + mark, length - mark, NULL))
        return TRUE;
    explain(theme, path, contents + mark, length - mark, error);
    return FALSE;
}

/* The user's own come first. */
static GStrv theme_folders(void)
{
    GStrv folders = g_new0(char *, 3);
    folders[0] = g_build_filename(g_get_user_config_dir(), "perch", "themes", NULL);
    folders[1] = path_of_libexec("themes");
    return folders;
}

GStrv theme_names(void)
{
    g_auto(GStrv) folders = theme_folders();
    GPtrArray *names = g_ptr_array_new();
    for (char **folder = folders; *folder; folder++) {
        g_autoptr(GDir) dir = g_dir_open(*folder, 0, NULL);
        for (const char *entry; dir && (entry = g_dir_read_name(dir));) {
            if (!g_str_has_suffix(entry, SUFFIX))
                continue;
            g_autofree char *name = g_strndup(entry, strlen(entry) - strlen(SUFFIX));
            if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
                g_ptr_array_add(names, g_steal_pointer(&name));
        }
    }
    g_ptr_array_sort(names, path_compare);
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, FALSE);
}

static char *locate(const char *name, GError **error)
{
    if (strchr(name, '/') || g_str_has_suffix(name, SUFFIX))
        return g_strdup(name);
    g_auto(GStrv) folders = theme_folders();
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *path = g_strconcat(*folder, "/", name, SUFFIX, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    if (g_file_test(name, G_FILE_TEST_IS_REGULAR))
        return g_strdup(name);
    g_auto(GStrv) names = theme_names();
    g_autofree char *list = g_strjoinv(", ", names);
    perch_fail(error, PERCH_ERROR_CONFIG,
               "There is no theme \"%s\".\nDid you mean \"%s\"? The themes are %s.", name,
               text_nearest(name, (const char *const *)names), list);
    return NULL;
}

Theme *theme_load(const char *name, gboolean unicode, GError **error)
{
    g_autoptr(Theme) theme = g_new0(Theme, 1);
    theme->name = g_path_get_basename(name);
    theme->unicode = unicode;
    g_autofree char *classic = path_of_libexec("themes/classic" SUFFIX);
    if (!apply_file(theme, classic, error))
        return NULL;
    g_autofree char *path = locate(name, error);
    if (!path || !apply_file(theme, path, error))
        return NULL;
    for (int role = 0; role < ROLE_COUNT; role++)
        theme->coloured |= theme->styles[role].fg || theme->styles[role].bg;
    return g_steal_pointer(&theme);
}

void theme_free(Theme *theme)
{
    g_free(theme->name);
    g_free(theme);
}
