#include "ui/screen.h"

#include "ui/id_map.h"
#include "ui/keymap.h"
#include "ui/state.h"

static const char *theme_wanted(const Config *config)
{
    const char *no_color = g_getenv("NO_COLOR");
    if (config->color == 0)
        return "mono";
    if (config->theme)
        return config->theme;
    return no_color && *no_color && config->color != 1 ? "mono" : "classic";
}

gboolean screen_configure(Screen *screen, const Config *config, GError **error)
{
    g_autoptr(Theme) theme = theme_load(theme_wanted(config), terminal_use_locale(), error);
    Keymap *keymap = theme ? keymap_new(config->keys, error) : NULL;
    if (!keymap)
        return FALSE;
    g_clear_pointer(&screen->theme, theme_free);
    g_clear_pointer(&screen->keymap, keymap_free);
    g_free(screen->editor);
    screen->theme = g_steal_pointer(&theme);
    screen->keymap = keymap;
    screen->measures = config->coverage;
    screen->editor = g_strdup(config->editor);
    if (screen->terminal)
        terminal_set_mouse(screen->terminal, config->mouse);
    frame_schedule(screen, 0);
    return TRUE;
}

Screen *screen_new(const Config *config, const Tree *tree, const ScreenHooks *hooks, GError **error)
{
    g_autoptr(Screen) screen = g_new(Screen, 1);
    *screen = (Screen){
        .tree = tree,
        .hooks = *hooks,
        .frame = frame_source_new(screen),
        .child_watches = g_hash_table_new(NULL, NULL),
        .project = g_path_get_basename(config->root),
        .mode = {.auto_rerun = TRUE, .starting = g_strdup("Looking for tests")},
        .output_epochs = id_map_new(),
        .outline = outline_new(tree),
        .scope_history = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
        .tests = tests_view_new(screen),
    };
    screen->follow = follow_new(tree, screen->outline);
    transcript_init(&screen->output);
    transcript_init(&screen->log);
    if (!screen_configure(screen, config, error))
        return NULL;
    screen->terminal = terminal_open(screen_input, screen, error);
    if (!screen->terminal)
        return NULL;
    terminal_set_mouse(screen->terminal, config->mouse);
    return g_steal_pointer(&screen);
}

static void remove_source(gpointer id, gpointer value, gpointer data)
{
    g_source_remove(GPOINTER_TO_UINT(id));
}

void screen_free(Screen *screen)
{
    g_clear_pointer(&screen->terminal, terminal_close);
    g_source_destroy(screen->frame);
    g_source_unref(screen->frame);
    g_hash_table_foreach(screen->child_watches, remove_source, NULL);
    g_hash_table_unref(screen->child_watches);
    screen_free_views(screen);
    follow_free(screen->follow);
    outline_free(screen->outline);
    g_ptr_array_unref(screen->scope_history);
    g_hash_table_unref(screen->output_epochs);
    transcript_destroy(&screen->output);
    transcript_destroy(&screen->log);
    progress_destroy(&screen->progress);
    screen_set_mode(screen, (Mode){0});
    g_clear_pointer(&screen->theme, theme_free);
    g_clear_pointer(&screen->keymap, keymap_free);
    g_free(screen->editor);
    g_clear_pointer(&screen->coverage, g_ptr_array_unref);
    g_free(screen->project);
    g_free(screen->verdict_note);
    g_free(screen->slow_wait);
    g_free(screen->notice.text);
    g_free(screen);
}

gboolean screen_is_lent(const Screen *screen)
{
    return terminal_is_lent(screen->terminal);
}
