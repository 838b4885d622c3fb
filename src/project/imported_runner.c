#include "project/imported_runner.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Imports come first, and every test file is read on every search, so only its start is. */
enum {
    HEAD_BYTES = 16 * 1024
};

/* Returns what follows the comment or string at `at`, or NULL if none starts there. */
static const char *skip_inert(const char *at)
{
    if (at[0] == '/' && at[1] == '/')
        return at + strcspn(at, "\n");
    if (at[0] == '/' && at[1] == '*') {
        const char *end = strstr(at + 2, "*/");
        return end ? end + 2 : at + strlen(at);
    }
    if (!strchr("'\"`", *at))
        return NULL;
    char quote = *at++;
    while (*at && *at != quote && (quote == '`' || *at != '\n'))
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return at + (*at != '\0');
}

static Tool tool_named_by(const char *string, const char *end)
{
    for (Tool tool = TOOL_NONE; tool < TOOL_COUNT; tool++) {
        const char *module = tool_runner(tool)->signs.module;
        if (module && (gsize)(end - string) == strlen(module) + 2 &&
            g_str_has_prefix(string + 1, module))
            return tool;
    }
    return TOOL_NONE;
}

/* code is all that comes before the module's name. Files for any runner may borrow types, or
 * node:test's mocks. */
static gboolean ends_in_import(const char *code)
{
    static gpointer regexes[2];
    if (g_once_init_enter(&regexes[0])) {
        regexes[1] = g_regex_new("(\\bimport\\s+type\\b(?:(?!\\bimport\\s+type\\b)[^;=])*|"
                                 "\\{\\s*(?:(?:type\\s+\\w+|mock(?:\\s+as\\s+\\w+|\\s*:\\s*\\w+)?)"
                                 "\\s*(?:,\\s*|(?=\\})))+\\}\\s*)"
                                 "(from|=\\s*require\\s*\\()\\s*\\z",
                                 G_REGEX_RAW, 0, NULL);
        g_once_init_leave(&regexes[0], g_regex_new("\\b(from|(require|import)\\s*\\()\\s*\\z",
                                                   G_REGEX_RAW, 0, NULL));
    }
    return g_regex_match(regexes[0], code, 0, NULL) && !g_regex_match(regexes[1], code, 0, NULL);
}

static gboolean mentions_a_runner(const char *text)
{
    for (Tool tool = TOOL_NONE; tool < TOOL_COUNT; tool++) {
        const char *module = tool_runner(tool)->signs.module;
        if (module && strstr(text, module))
            return TRUE;
    }
    return FALSE;
}

Tool imports_of_text(const char *text)
{
    if (!mentions_a_runner(text))
        return TOOL_NONE;
    g_autoptr(GString) code = g_string_new(NULL); /* since the last string, without comments */
    for (const char *at = text; *at;) {
        const char *end = skip_inert(at);
        if (!end) {
            g_string_append_c(code, *at++);
            continue;
        }
        Tool tool = *at == '/' ? TOOL_NONE : tool_named_by(at, end);
        if (tool != TOOL_NONE && ends_in_import(code->str))
            return tool;
        if (*at != '/')
            g_string_truncate(code, 0);
        at = end;
    }
    return TOOL_NONE;
}

Tool imports_of_file(const char *path)
{
    char head[HEAD_BYTES + 1];
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return TOOL_NONE;
    ssize_t length = read(fd, head, HEAD_BYTES);
    close(fd);
    head[MAX(length, 0)] = '\0';
    return imports_of_text(head);
}
