#include "ui/curses_input.h"

#include <curses.h>

enum {
    CODE_PASTE_START = KEY_MAX + 1000,
    CODE_PASTE_END,
    CODE_MOUSE,
    CODE_OLD_MOUSE,
};

enum {
    ESCAPE_DELAY_MS = 25,
    LEFT_BUTTON = 0,
    WHEEL_UP = 64,
    WHEEL_DOWN = 65
};

static const char PASTE_END[] = "\033[201~";

/* Multiplexers send these whatever TERM says, so terminfo alone would miss them. */
static const struct {
    int code;
    Key key;
    const char *sequences[3];
} keys[] = {
    {KEY_UP, K_UP, {"\033[A"}},
    {KEY_DOWN, K_DOWN, {"\033[B"}},
    {KEY_RIGHT, K_RIGHT, {"\033[C"}},
    {KEY_LEFT, K_LEFT, {"\033[D"}},
    {KEY_HOME, K_HOME, {"\033[1~", "\033[H", "\033OH"}},
    {KEY_END, K_END, {"\033[4~", "\033[F", "\033OF"}},
    {KEY_PPAGE, K_PAGE_UP, {"\033[5~"}},
    {KEY_NPAGE, K_PAGE_DOWN, {"\033[6~"}},
    {KEY_BTAB, K_SHIFT_TAB, {"\033[Z"}},
    {KEY_IC, K_INSERT},
    {KEY_DC, K_DELETE},
    {KEY_BACKSPACE, K_BACKSPACE},
    {KEY_ENTER, K_ENTER},
    {CODE_PASTE_START, 0, {"\033[200~"}},
    {CODE_PASTE_END, 0, {PASTE_END}},
    {CODE_MOUSE, 0, {"\033[<"}},
    {CODE_OLD_MOUSE, 0, {"\033[M"}},
};

void curses_input_prepare(void)
{
    raw();
    noecho();
    nonl();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    set_escdelay(ESCAPE_DELAY_MS);
    define_key(NULL, KEY_MOUSE);
    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++) {
        for (gsize j = 0; j < G_N_ELEMENTS(keys[i].sequences) && keys[i].sequences[j]; j++)
            define_key(keys[i].sequences[j], keys[i].code);
    }
}

static Key key_of_code(int code)
{
    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (keys[i].code == code)
            return keys[i].key;
    }
    return code >= KEY_F(1) && code <= KEY_F(12) ? K_F1 + (Key)(code - KEY_F(1)) : 0;
}

static Key key_of_char(wint_t c)
{
    if (c == '\n')
        return K_ENTER;
    return c == '\b' ? K_BACKSPACE : c;
}

/* ncurses' own mouse handling merges events that arrive together, and under tmux's terminfo stops
 * at column 223. The report is "button;x;y" and M for a press, or, of old, a byte for each. */
static gboolean read_mouse(int code, Input *input)
{
    int fields[3] = {0};
    int last = 'M';
    timeout(ESCAPE_DELAY_MS);
    for (int i = 0; i < 3 && last != ERR; i++) {
        if (code == CODE_OLD_MOUSE)
            fields[i] = getch() - ' ';
        while (code == CODE_MOUSE && (last = getch()) >= '0' && last <= '9')
            fields[i] = MIN(fields[i], G_MAXINT16) * 10 + last - '0';
    }
    timeout(0);
    int button = fields[0];
    *input = (Input){INPUT_CLICK, 0, fields[2] - 1, fields[1] - 1};
    if (button == WHEEL_UP || button == WHEEL_DOWN)
        input->kind = button == WHEEL_UP ? INPUT_WHEEL_UP : INPUT_WHEEL_DOWN;
    return last == 'M' && (button == LEFT_BUTTON || input->kind != INPUT_CLICK);
}

/* The tail of a sequence that terminfo lacks must not act as keys: "ESC [ 1 ; 2 Q" would finish. */
static gboolean skip_unknown_sequence(void)
{
    wint_t c = 0;
    int status = get_wch(&c);
    if (status == OK && (c == '[' || c == 'O')) {
        while (get_wch(&c) == OK && c < '@')
            continue;
        return TRUE;
    }
    if (status == OK)
        unget_wch((wchar_t)c);
    else if (status == KEY_CODE_YES)
        ungetch((int)c);
    return FALSE;
}

/* A slow link can cut the marker in two, and ncurses then hands it over as characters. */
static gboolean take_as_paste_end(Paste *paste, wint_t c)
{
    paste->end_seen = c == (wint_t)PASTE_END[paste->end_seen] ? paste->end_seen + 1 : c == K_ESCAPE;
    if (PASTE_END[paste->end_seen])
        return paste->end_seen > 0;
    *paste = (Paste){0};
    return TRUE;
}

gboolean curses_input_read(Input *input, Paste *paste)
{
    wint_t c = 0;
    for (int status; (status = get_wch(&c)) != ERR;) {
        int code = status == KEY_CODE_YES ? (int)c : 0;
        if (code == CODE_PASTE_START || code == CODE_PASTE_END)
            *paste = (Paste){code == CODE_PASTE_START};
        if (paste->is_open && !code && take_as_paste_end(paste, c))
            continue;
        if ((code == CODE_MOUSE || code == CODE_OLD_MOUSE) && read_mouse(code, input))
            return TRUE;
        Key key = code ? key_of_code(code) : key_of_char(c);
        if (key && !(key == K_ESCAPE && skip_unknown_sequence())) {
            *input = (Input){paste->is_open ? INPUT_PASTE : INPUT_KEY, key};
            return TRUE;
        }
    }
    return FALSE;
}
