#include "ui/terminal.h"

#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "base/error.h"
#include "base/terminal_guard.h"
#include "base/text.h"
#include "ui/curses_input.h"

/* Bracketed paste, and the window's title saved on the terminal's own stack. */
#define ENTER_MODES "\033[?2004h\033[22;2t"
#define LEAVE_MODES "\033[?2004l\033[23;2t" MOUSE_OFF
#define MOUSE_ON "\033[?1000h\033[?1006h"
#define MOUSE_OFF "\033[?1000l\033[?1006l"
/* With what endwin would have sent, for when perch is killed: keypad, style, cursor, screen. */
#define RESET LEAVE_MODES "\033[?1l\033>\033[m\033[?25h\033[?1049l"

static const int handled_signals[] = {SIGWINCH, SIGTSTP, SIGCONT};

struct Terminal {
    SCREEN *curses;
    TerminalGuard *guard;
    struct termios found; /* the modes before perch */
    InputFunc on_input;
    gpointer data;
    guint input_watch, signal_watch;
    gboolean lent, lost, mouse;
    Paste paste;
    gboolean has_title;
    char *title;
    int cursor_y, cursor_x; /* -1 when hidden */
};

/* GLib has no source for SIGTSTP or SIGCONT. */
static int signal_pipe[2] = {-1, -1};

static void note_signal(int number)
{
    int saved = errno;
    char byte = (char)number;
    G_GNUC_UNUSED ssize_t written = write(signal_pipe[1], &byte, 1);
    errno = saved;
}

static void handle_signals(void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    for (gsize i = 0; i < G_N_ELEMENTS(handled_signals); i++)
        sigaction(handled_signals[i], &action, NULL);
}

static void send_raw(const char *text)
{
    (void)fputs(text, stdout);
    (void)fflush(stdout);
}

static void notify(Terminal *terminal, InputKind kind)
{
    terminal->on_input(&(Input){kind}, terminal->data);
}

static gboolean on_readable(int fd, GIOCondition condition, gpointer data)
{
    Terminal *terminal = data;
    if (condition & (G_IO_HUP | G_IO_ERR | G_IO_NVAL)) {
        terminal->lost = TRUE;
        terminal->input_watch = 0;
        notify(terminal, INPUT_LOST);
        return G_SOURCE_REMOVE;
    }
    for (Input input; !terminal->lent && curses_input_read(&input, &terminal->paste);)
        terminal->on_input(&input, terminal->data);
    notify(terminal, INPUT_SETTLED);
    return G_SOURCE_CONTINUE;
}

static void fit_window(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resize_term(size.ws_row, size.ws_col);
    clearok(curscr, TRUE);
}

static void enter(Terminal *terminal)
{
    reset_prog_mode();
    fit_window();
    send_raw(terminal->mouse ? ENTER_MODES MOUSE_ON : ENTER_MODES);
    g_clear_pointer(&terminal->title, g_free);
    terminal->input_watch = g_unix_fd_add_full(
        G_PRIORITY_HIGH, STDIN_FILENO, G_IO_IN | G_IO_HUP | G_IO_ERR, on_readable, terminal, NULL);
}

static void leave(Terminal *terminal)
{
    g_clear_handle_id(&terminal->input_watch, g_source_remove);
    endwin();
    send_raw(LEAVE_MODES);
}

static gboolean on_signal(int fd, GIOCondition condition, gpointer data)
{
    Terminal *terminal = data;
    for (char number; read(fd, &number, 1) == 1;) {
        if (number == SIGTSTP) {
            notify(terminal, INPUT_STOP);
        } else if (!terminal->lent) {
            /* After SIGSTOP, which gives no warning, the shell has put its own modes back. */
            reset_prog_mode();
            fit_window();
        }
    }
    notify(terminal, INPUT_SETTLED);
    return G_SOURCE_CONTINUE;
}

gboolean terminal_use_locale(void)
{
    return setlocale(LC_CTYPE, "") && g_str_equal(nl_langinfo(CODESET), "UTF-8");
}

static SCREEN *start_curses(GError **error)
{
    /* The window's true size outranks LINES and COLUMNS, which go stale. */
    use_env(FALSE);
    use_tioctl(TRUE);
    SCREEN *curses = newterm(NULL, stdout, stdin);
    if (!curses)
        curses = newterm("xterm-256color", stdout, stdin);
    if (curses && tigetstr("cup"))
        return curses;
    if (curses) {
        endwin();
        delscreen(curses);
    }
    perch_fail(error, PERCH_ERROR_TOOL,
               "The screen cannot be drawn on a terminal of type \"%s\".\n"
               "Set TERM, or use `perch watch --reporter spec`.",
               g_getenv("TERM") ? g_getenv("TERM") : "");
    return NULL;
}

static void stop_signals(void)
{
    handle_signals(SIG_DFL);
    close(signal_pipe[0]);
    close(signal_pipe[1]);
}

Terminal *terminal_open(InputFunc on_input, gpointer data, GError **error)
{
    g_autofree Terminal *terminal = g_new0(Terminal, 1);
    if (tcgetattr(STDIN_FILENO, &terminal->found) < 0 ||
        !g_unix_open_pipe(signal_pipe, FD_CLOEXEC, NULL)) {
        perch_fail(error, PERCH_ERROR_TOOL,
                   "The screen cannot read keys from standard input: %s.\n"
                   "Start perch in a terminal, or use `perch run`.",
                   g_strerror(errno));
        return NULL;
    }
    g_unix_set_fd_nonblocking(signal_pipe[0], TRUE, NULL);
    g_unix_set_fd_nonblocking(signal_pipe[1], TRUE, NULL);
    /* ncurses installs handlers of its own wherever it finds none. */
    handle_signals(note_signal);
    terminal->guard = terminal_guard_new(STDOUT_FILENO, RESET);
    terminal->curses = start_curses(error);
    if (!terminal->curses) {
        terminal_guard_release(terminal->guard);
        stop_signals();
        return NULL;
    }
    start_color();
    use_default_colors();
    typeahead(-1);
    idcok(stdscr, FALSE);
    curses_input_prepare();
    def_prog_mode();
    /* Until it has been resumed once, ncurses writes at each move of the cursor: a hundred system
     * calls for a frame, and a terminal that shows it half drawn. */
    endwin();

    terminal->on_input = on_input;
    terminal->data = data;
    terminal->has_title =
        !g_str_has_prefix(termname(), "linux") && !g_str_has_prefix(termname(), "vt");
    terminal->signal_watch = g_unix_fd_add(signal_pipe[0], G_IO_IN, on_signal, terminal);
    enter(terminal);
    return g_steal_pointer(&terminal);
}

void terminal_close(Terminal *terminal)
{
    if (!terminal->lent)
        leave(terminal);
    tcsetattr(STDIN_FILENO, TCSANOW, &terminal->found);
    delscreen(terminal->curses);
    g_source_remove(terminal->signal_watch);
    stop_signals();
    terminal_guard_release(terminal->guard);
    g_free(terminal->title);
    g_free(terminal);
}

void terminal_set_mouse(Terminal *terminal, gboolean on)
{
    terminal->mouse = on;
    if (!terminal->lent)
        send_raw(on ? MOUSE_ON : MOUSE_OFF);
}

void terminal_lend(Terminal *terminal)
{
    leave(terminal);
    terminal->lent = TRUE;
    /* The borrower shares a process group with perch and the tests, so its Ctrl-C would end them.
     */
    struct termios modes = terminal->found;
    modes.c_cc[VINTR] = modes.c_cc[VQUIT] = _POSIX_VDISABLE;
    tcsetattr(STDIN_FILENO, TCSANOW, &modes);
}

void terminal_reclaim(Terminal *terminal)
{
    terminal->lent = FALSE;
    enter(terminal);
}

gboolean terminal_is_lent(const Terminal *terminal)
{
    return terminal->lent;
}

void terminal_suspend(Terminal *terminal)
{
    if (!terminal->lent)
        leave(terminal);
    /* The whole job, or a shell that started `npm test` would never get its terminal back. */
    handle_signals(SIG_DFL);
    kill(0, SIGTSTP);
    handle_signals(note_signal);
    if (!terminal->lent)
        enter(terminal);
}

static void use_style(Style style)
{
    static const attr_t attributes[] = {A_BOLD, A_DIM, A_ITALIC, A_UNDERLINE, A_REVERSE};
    attr_t set = A_NORMAL;
    for (gsize i = 0; i < G_N_ELEMENTS(attributes); i++) {
        if (style.attributes & (1U << i))
            set |= attributes[i];
    }
    int pair = 0;
    if (COLORS >= 8 && (style.fg || style.bg))
        pair = alloc_pair(colour_number(style.fg, COLORS), colour_number(style.bg, COLORS));
    pair = MAX(pair, 0);
    attr_set(set, 0, &pair);
}

void terminal_put(int y, int x, Style style, const Cell *cell)
{
    static Style current;
    if (memcmp(&style, &current, sizeof style) != 0)
        use_style(style);
    current = style;

    if (move(y, x) == ERR)
        return;
    cchar_t character;
    setcchar(&character, cell->chars, A_NORMAL, 0, NULL);
    if (cell->chars[0] == ' ' && cell->width > 1) {
        for (int i = 0; i < cell->width; i++)
            addch(' ');
    } else {
        add_wch(&character);
    }
}

gboolean terminal_begin_frame(Terminal *terminal, Style background, int *height, int *width)
{
    if (terminal->lent || terminal->lost)
        return FALSE;
    getmaxyx(stdscr, *height, *width);
    terminal->cursor_y = -1;
    erase();
    for (int y = 0; background.bg && y < *height; y++)
        terminal_put(y, 0, background, &(Cell){{' '}, *width});
    return TRUE;
}

void terminal_place_cursor(Terminal *terminal, int y, int x)
{
    terminal->cursor_y = y;
    terminal->cursor_x = x;
}

void terminal_end_frame(Terminal *terminal, const char *title)
{
    gboolean typing = terminal->cursor_y >= 0;
    leaveok(stdscr, !typing);
    if (typing)
        move(terminal->cursor_y, terminal->cursor_x);
    refresh();
    curs_set(typing);
    if (!terminal->has_title || g_strcmp0(title, terminal->title) == 0)
        return;
    g_free(terminal->title);
    terminal->title = g_strdup(title);
    g_autofree char *safe = text_line(title);
    g_autofree char *sequence = g_strconcat("\033]2;", safe, "\a", NULL);
    send_raw(sequence);
}

void terminal_invalidate(Terminal *terminal)
{
    fit_window();
}

void terminal_copy(Terminal *terminal, const char *text)
{
    g_autofree char *encoded = g_base64_encode((const guchar *)text, strlen(text));
    g_autofree char *sequence = g_strconcat("\033]52;c;", encoded, "\a", NULL);
    send_raw(sequence);
}
