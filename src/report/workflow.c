#include "report/workflow.h"

#include <string.h>

/* A pair of `stop-commands` lines would do as much, but not for both stdout and stderr, which the
 * runner reads in no fixed order. */
static const struct {
    const char *pattern, *replacement;
} cures[] = {
    /* The runner would have kept this value out of the log. */
    {"(^\\h*::add-mask::|##\\[add-mask\\]).+", "\\1***"},
    {"^(\\h*)::", "\\1\\\\::"},
    /* The older form, which counts anywhere in a line. */
    {"##\\[", "##\\\\["},
};

void workflow_defuse(GString *text)
{
    if (g_strcmp0(g_getenv("GITHUB_ACTIONS"), "true") != 0 ||
        (!strstr(text->str, "::") && !strstr(text->str, "##[")))
        return;
    for (gsize i = 0; i < G_N_ELEMENTS(cures); i++) {
        /* Unchecked pattern: in each, at most one run of blanks comes before plain text. */
        g_autoptr(GRegex) regex =
            g_regex_new(cures[i].pattern, G_REGEX_MULTILINE | G_REGEX_CASELESS, 0, NULL);
        g_autofree char *cured =
            g_regex_replace(regex, text->str, -1, 0, cures[i].replacement, 0, NULL);
        if (cured)
            g_string_assign(text, cured);
    }
}
