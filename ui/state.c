#include "ui/state.h"

static void replace_view(View **slot, View *view)
{
    if (*slot && (*slot)->class->destroy)
        (*slot)->class->destroy(*slot);
    g_free(*slot);
    *slot = view;
}

void screen_free_views(Screen *screen)
{
    replace_view(&screen->popup, NULL);
    replace_view(&screen->page, NULL);
    replace_view(&screen->tests, NULL);
}

void screen_set_page(Screen *screen, View *view)
{
    replace_view(&screen->page, view);
}

void screen_set_popup(Screen *screen, View *view)
{
    replace_view(&screen->popup, view);
}

View *screen_top_view(const Screen *screen)
{
    if (screen->popup)
        return screen->popup;
    return screen->page ? screen->page : screen->tests;
}

void screen_notify(Screen *screen, Role role, const char *format, ...)
{
    g_free(screen->notice.text);
    va_list arguments;
    va_start(arguments, format);
    screen->notice.text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    screen->notice.role = role;
    screen->notice.seen = FALSE;
}

void screen_retire_notice(Screen *screen)
{
    if (screen->notice.seen)
        g_clear_pointer(&screen->notice.text, g_free);
}

void screen_send(Screen *screen, CommandKind kind)
{
    screen->hooks.send(&(Command){kind}, screen->hooks.data);
}

const cJSON *screen_describe(const Screen *screen, const Node *node)
{
    return node ? screen->hooks.describe(node, screen->hooks.data) : NULL;
}

void screen_set_mode(Screen *screen, Mode mode)
{
    g_free((char *)screen->mode.branch);
    g_free((char *)screen->mode.target);
    g_free((char *)screen->mode.inspector);
    g_free((char *)screen->mode.plan);
    g_free((char *)screen->mode.starting);
    g_free((char *)screen->mode.patterns);
    g_free((char *)screen->mode.explaining);
    g_strfreev((char **)screen->mode.other_scripts);
    screen->mode = mode;
    screen->mode.other_scripts = g_strdupv((char **)mode.other_scripts);
    screen->mode.explaining = g_strdup(mode.explaining);
    screen->mode.starting = g_strdup(mode.starting);
    screen->mode.patterns = g_strdup(mode.patterns);
    screen->mode.plan = g_strdup(mode.plan);
    screen->mode.branch = g_strdup(mode.branch);
    screen->mode.target = g_strdup(mode.target);
    screen->mode.inspector = g_strdup(mode.inspector);
}

void frame_schedule(Screen *screen, gint64 delay_us)
{
    gint64 due = g_source_get_ready_time(screen->frame);
    gint64 wanted = g_get_monotonic_time() + delay_us;
    if (due < 0 || wanted < due)
        g_source_set_ready_time(screen->frame, wanted);
}
