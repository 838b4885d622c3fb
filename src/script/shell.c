#include "script/shell.h"

#include <string.h>

#include "config/values.h"

#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"

enum {
    MOST_NESTING = 100
};

/* What follows one of these depends on it, so the rest of the script stays together. */
static const char *const binding_words[] = {
    "if",     "for",    "while", "until",    "case",  "{",       "!",     "function",
    ".",      "source", "eval",  "trap",     "unset", "alias",   "umask", "pushd",
    "ulimit", "read",   "local", "readonly", "shopt", "declare", NULL};

static const char *skip_enclosed(const char *at, char close, guint depth);

/* Returns what follows the escape, quotation or substitution at `at`, or else its first byte. NULL
 * if it is never closed. */
static const char *skip_piece(const char *at, gboolean is_quoted, guint depth)
{
    if (*at == '\\' && at[1])
        return at + 2;
    if (*at == '$' && (at[1] == '(' || at[1] == '{'))
        return skip_enclosed(at + 2, at[1] == '(' ? ')' : '}', depth);
    if (*at == '`' || (*at == '"' && !is_quoted))
        return skip_enclosed(at + 1, *at, depth);
    if (*at == '(' && !is_quoted)
        return skip_enclosed(at + 1, ')', depth);
    if (*at != '\'' || is_quoted)
        return at + 1;
    const char *end = strchr(at + 1, '\'');
    return end ? end + 1 : NULL;
}

static const char *skip_enclosed(const char *at, char close, guint depth)
{
    while (at && *at && *at != close && depth < MOST_NESTING)
        at = skip_piece(at, close == '"', depth + 1);
    return at && *at == close ? at + 1 : NULL;
}

static const char *skip_word(const char *at)
{
    while (at && *at && !strchr(" \t\n;&|<>()", *at))
        at = skip_piece(at, FALSE, 0);
    return at;
}

static const char *skip_blanks(const char *at)
{
    for (at += strspn(at, " \t"); g_str_has_prefix(at, "\\\n");)
        at += 2 + strspn(at + 2, " \t");
    return *at == '#' ? at + strcspn(at, "\n") : at;
}

static const char *skip_empty_lines(const char *at)
{
    while (*(at = skip_blanks(at)) == '\n')
        at++;
    return at;
}

static ShellCommand *command_new(ShellKind kind)
{
    const ShellCommand command = {kind, NULL, g_new0(char *, 1), g_new0(char *, 1)};
    return g_memdup2(&command, sizeof command);
}

static void command_free(gpointer data)
{
    ShellCommand *command = data;
    g_free(command->text);
    g_strfreev(command->words);
    g_strfreev(command->filters);
    g_free(command);
}

/* Takes in the word, redirection or pipe at `at`. Returns what follows, or NULL if that is none. */
static const char *read_piece(ShellCommand *command, const char *at)
{
    const char *sign = at + strspn(at, G_CSET_DIGITS);
    gboolean redirects = *sign == '<' || *sign == '>', pipes = *at == '|';
    if (g_str_has_prefix(sign, "<<"))
        return NULL;
    if (redirects || pipes)
        at = skip_blanks(sign + strspn(sign, "<>&|"));
    const char *end = skip_word(at);
    if (!end || end == at)
        return NULL;
    command->redirects |= redirects;
    if (pipes)
        strv_take(&command->filters, g_strndup(at, end - at));
    else if (!redirects && !*command->filters)
        strv_take(&command->words, g_strndup(at, end - at));
    return end;
}

static gboolean ends_command(const char *at)
{
    return !*at || strchr(";&\n", *at) || g_str_has_prefix(at, "||");
}

/* Returns what follows the command at start, or NULL if it cannot be cut off. */
static const char *read_command(ShellCommand *command, const char *start)
{
    if (*start == '(') {
        const char *end = skip_enclosed(start + 1, ')', 0);
        command->kind = SHELL_GROUP;
        command->text = end ? g_strndup(start + 1, end - start - 2) : NULL;
        return end && ends_command(skip_blanks(end)) ? skip_blanks(end) : NULL;
    }
    const char *end = start;
    while (end && !ends_command(skip_blanks(end)))
        end = read_piece(command, skip_blanks(end));
    if (!end || !*command->words || g_strv_contains(binding_words, *command->words))
        return NULL;
    command->text = g_strndup(start, end - start);
    char **program = command->words;
    while (*program && shell_word_assigns(*program))
        program++;
    return *program ? skip_blanks(end) : NULL;
}

static GPtrArray *end_with_rest(GPtrArray *commands, guint kept, const char *rest)
{
    g_ptr_array_set_size(commands, (int)kept);
    ShellCommand *command = command_new(SHELL_OPAQUE);
    command->text = g_strchomp(g_strdup(rest));
    g_ptr_array_add(commands, command);
    return commands;
}

GPtrArray *shell_split(const char *script)
{
    GPtrArray *commands = g_ptr_array_new_with_free_func(command_free);
    const char *at = skip_empty_lines(script), *list = at;
    if (strstr(script, "$?") || strstr(script, "$!"))
        return end_with_rest(commands, 0, at);
    for (guint before_list = 0; *at;) {
        ShellCommand *command = command_new(SHELL_SIMPLE);
        g_ptr_array_add(commands, command);
        const char *end = read_command(command, at);
        gboolean goes_on = end && g_str_has_prefix(end, "&&");
        if (!end && !strpbrk(at, ";\n|"))
            return end_with_rest(commands, commands->len - 1, at);
        if (!end || (!goes_on && (*end == '&' || *end == '|')))
            return end_with_rest(commands, before_list, list);
        at = skip_empty_lines(end + (goes_on ? 2 : *end != '\0'));
        if (goes_on && !*at)
            return end_with_rest(commands, before_list, list);
        command->ends_list = !goes_on && *at;
        if (command->ends_list) {
            list = at;
            before_list = commands->len;
        }
    }
    return commands;
}

gboolean shell_word_expands(const char *word)
{
    gboolean is_quoted = FALSE;
    const char *signs = shell_word_assigns(word) ? "~" : "*?[{~";
    for (const char *at = word; at && *at;) {
        if (*at == '$' || *at == '`' || (!is_quoted && strchr(signs, *at)))
            return TRUE;
        is_quoted ^= *at == '"';
        at = *at == '"' ? at + 1 : skip_piece(at, is_quoted, 0);
    }
    return FALSE;
}

gboolean shell_word_assigns(const char *word)
{
    gsize length = strspn(word, NAME_CHARACTERS);
    return length > 0 && word[length] == '=' && !g_ascii_isdigit(*word);
}

GStrv shell_unquote(char *const *words)
{
    g_autoptr(GStrvBuilder) plain = g_strv_builder_new();
    for (; *words; words++) {
        g_autofree char *word = g_shell_unquote(*words, NULL);
        g_strv_builder_add(plain, word ? word : *words);
    }
    return g_strv_builder_end(plain);
}

char *shell_join(char *const *words)
{
    GString *text = g_string_new(NULL);
    for (; *words; words++) {
        gboolean is_plain = **words && !(*words)[strspn(*words, NAME_CHARACTERS "-./=:,@+%")];
        g_autofree char *word = is_plain ? g_strdup(*words) : g_shell_quote(*words);
        g_string_append_printf(text, "%s%s", text->len > 0 ? " " : "", word);
    }
    return g_string_free(text, FALSE);
}
