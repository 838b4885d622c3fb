/* The helper; see helper.h. It uses libc alone, since it starts with each Node of a wrapper. */

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/os.h"
#include "base/supervisor.h"
#include "script/helper.h"

enum {
    NUMBER_BYTES = 32
};

static void name_output(char name[NUMBER_BYTES])
{
    struct stat status = {0};
    fstat(STDOUT_FILENO, &status);
    (void)snprintf(name, NUMBER_BYTES, "%llu", (unsigned long long)status.st_ino);
}

static int lead(const char *command)
{
    char output[NUMBER_BYTES];
    name_output(output);
    setenv(HELPER_OUTPUT_VARIABLE, output, 1);
    unsetenv("PERCH_FD");
    fcntl(SUPERVISOR_CHANNEL_FD, F_SETFD, FD_CLOEXEC);
    os_adopt_orphans();

    pid_t shell = fork();
    if (shell == 0) {
        execl("/bin/sh", "sh", "-c", command, NULL);
        _exit(SUPERVISOR_CANNOT_RUN);
    }
    sigset_t ending;
    sigemptyset(&ending);
    sigaddset(&ending, SIGTERM);
    sigaddset(&ending, SIGCHLD);
    int exits = 0;
    sigprocmask(SIG_BLOCK, &ending, NULL);
    for (pid_t reaped = 0; shell > 0 && reaped != shell;) {
        int number = 0;
        reaped = waitpid(-1, &exits, WNOHANG);
        if (reaped == 0 && sigwait(&ending, &number) == 0 && number == SIGTERM)
            os_signal_descendants(number);
    }
    int code = WIFSIGNALED(exits) ? SUPERVISOR_SIGNAL_BASE + WTERMSIG(exits) : WEXITSTATUS(exits);
    code = shell < 0 ? SUPERVISOR_CANNOT_RUN : code;

    pid_t other = 0;
    while ((other = waitpid(-1, NULL, WNOHANG)) > 0)
        continue;
    const LeadReport report = {(unsigned char)code, other == 0};
    if (write(SUPERVISOR_CHANNEL_FD, &report, sizeof report) < 0)
        return code;
    while (wait(NULL) > 0 || errno == EINTR)
        continue;
    return code;
}

static void put_text(FILE *stream, const char *text)
{
    (void)fwrite(text, 1, strlen(text) + 1, stream);
}

/* Returns the connection, or -1 if no perch listens. */
static int report(char **words)
{
    const char *address = getenv(HELPER_ADDRESS_VARIABLE);
    const char *steps_output = getenv(HELPER_OUTPUT_VARIABLE);
    char dir[PATH_MAX], output[NUMBER_BYTES], count[NUMBER_BYTES];
    int connection = address && getcwd(dir, sizeof dir) ? os_connect(address) : -1;
    FILE *stream = connection >= 0 ? fdopen(dup(connection), "w") : NULL;
    if (!stream)
        return -1;
    int length = 0;
    while (words[length])
        length++;
    name_output(output);
    (void)snprintf(count, sizeof count, "%d", length);
    put_text(stream, dir);
    put_text(stream, steps_output && strcmp(output, steps_output) == 0 ? "1" : "0");
    put_text(stream, count);
    for (; *words; words++)
        put_text(stream, *words);
    for (char **entry = environ; *entry; entry++)
        put_text(stream, *entry);
    (void)fclose(stream);
    shutdown(connection, SHUT_WR);
    return connection;
}

static int probe(char **words)
{
    int connection = report(words);
    if (connection < 0)
        return HELPER_DECLINED;
    unsigned char code = EXIT_FAILURE;
    while (read(connection, &code, 1) < 0 && errno == EINTR)
        continue;
    close(connection);
    return code;
}

/* argv starts with "node". */
static int stand_in_for_node(char **argv)
{
    int code = probe(argv);
    if (code != HELPER_DECLINED)
        return code;
    for (const char *dir = getenv("PATH"); dir && *dir;
         dir += strcspn(dir, ":"), dir += *dir == ':') {
        char path[PATH_MAX];
        (void)snprintf(path, sizeof path, "%.*s/node", (int)strcspn(dir, ":"), dir);
        if (!strstr(path, "/perch/" HELPER_SHIM_FOLDER "/node"))
            execv(path, argv);
    }
    (void)fputs("node: not found\n", stderr);
    return SUPERVISOR_CANNOT_RUN;
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    if (argc == 3 && strcmp(mode, "lead") == 0)
        return lead(argv[2]);
    if (argc > 2 && strcmp(mode, "-c") == 0)
        return report(argv + argc - 1) >= 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    if (argc > 2 && strcmp(mode, "probe") == 0)
        return probe(argv + 2);
    if (strcmp(mode, "node") == 0)
        return stand_in_for_node(argv + 1);
    (void)fputs("This program is a part of perch, which starts it.\n", stderr);
    return EXIT_FAILURE;
}
