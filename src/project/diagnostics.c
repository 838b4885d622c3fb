#include "project/diagnostics.h"

#include "config/values.h"

const char *diagnostics_look_for(Diagnostics *diagnostics, const char *dir, const char *name)
{
    char *path = g_canonicalize_filename(name, dir);
    strv_take(&diagnostics->sources, path);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? path : NULL;
}

void diagnostics_warn(Diagnostics *diagnostics, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    if (!g_strv_contains((const char *const *)diagnostics->warnings, text))
        strv_take(&diagnostics->warnings, g_steal_pointer(&text));
}
