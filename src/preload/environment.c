/* Takes the library out of the program's environment, and puts it back for the programs that this
 * one starts. Nothing here allocates, since it may run in the child of a vfork. */

#include <dlfcn.h>
#include <errno.h>
#include <linux/fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/syscall.h>

#include "preload/preload.h"
#include "trace/wire.h"

/* NOLINTBEGIN(performance-no-int-to-ptr): arguments come as plain words */

extern char **environ;

static const char assignment[] = PRELOAD_VARIABLE "=";

/* NULL unless the program is traced. */
static const char *own_path;

static Function next_execvpe;

/* The number of entries, if it is not among them. */
static size_t find_variable(char *const *env)
{
    size_t index = 0;
    while (env && env[index] && strncmp(env[index], assignment, strlen(assignment)) != 0)
        index++;
    return index;
}

/* The entries on the stack are only put in another order, since Go finds the kernel's own values
 * behind the last of them. */
static void hide(const char *path)
{
    size_t index = find_variable(environ);
    char *entry = environ ? environ[index] : NULL;
    if (!entry || strlen(entry) < strlen(assignment) + strlen(path))
        return;
    char *last = entry + strlen(entry) - strlen(path);
    if (strcmp(last, path) != 0)
        return;
    if (last > entry + strlen(assignment)) {
        last[-1] = '\0';
        return;
    }
    memmove(environ + 1, environ, index * sizeof *environ);
    *environ++ = entry;
}

__attribute__((constructor)) static void start(void)
{
    Dl_info own;
    if (!dladdr(assignment, &own))
        return;
    hide(own.dli_fname);
    next_function(&next_execvpe, "execvpe");
    own_path = open_table() ? own.dli_fname : NULL;
}

/* Under another user or another root it may be out of reach, and the loader would complain. */
static bool is_wanted(const char *entry)
{
    static const long readable = 4;
    return own_path && !(entry && strstr(entry, own_path)) &&
           kernel_call(SYS_faccessat, AT_FDCWD, (long)own_path, readable, 0, 0, MARK_NOTED) == 0;
}

typedef struct {
    Function function;
    long arguments[6];
} Start;

typedef long (*Starter)(const Start *start, char **env);

static long with_preload(char **env, Starter starter, const Start *start)
{
    size_t index = find_variable(env), count = index;
    const char *others = env ? env[index] : NULL;
    if (!is_wanted(others))
        return starter(start, env);
    while (env && env[count])
        count++;
    char entry[strlen(others ? others : assignment) + 1 + strlen(own_path) + 1];
    stpcpy(stpcpy(stpcpy(entry, others ? others : assignment), others ? ":" : ""), own_path);
    char *copy[count + 2];
    for (size_t i = 0; i < count; i++)
        copy[i] = env[i];
    copy[count] = copy[count + 1] = NULL;
    copy[index] = entry;
    return starter(start, copy);
}

/* A function of a path, a list of arguments and an environment. */
static long replace_process(const Start *start, char **env)
{
    for (;;) {
        start->function(start->arguments[0], start->arguments[1], (long)env, 0, 0, 0);
        if (errno != EINTR)
            return -1;
    }
}

static long call_execve(long path, long argv, long env, long d, long e, long f)
{
    return with_errno(kernel_call(SYS_execve, path, argv, env, 0, 0, 0));
}

static long exec(bool searches, long path, long argv, char **env)
{
    Function function = searches ? next_function(&next_execvpe, "execvpe") : call_execve;
    return with_preload(env, replace_process, &(Start){function, {path, argv}});
}

REPLACE(execve)
{
    return exec(false, a, b, (char **)c);
}

REPLACE(execv)
{
    return exec(false, a, b, environ);
}

REPLACE(execvpe)
{
    return exec(true, a, b, (char **)c);
}

REPLACE(execvp)
{
    return exec(true, a, b, environ);
}

static long exec_list(bool searches, const char *path, va_list words)
{
    va_list counted;
    va_copy(counted, words);
    size_t count = 1;
    while (va_arg(counted, char *))
        count++;
    va_end(counted);
    char *argv[count];
    for (size_t i = 0; i < count; i++)
        argv[i] = va_arg(words, char *);
    return exec(searches, (long)path, (long)argv, environ);
}

#define EXEC_LIST(name, searches)                                                    \
    __attribute__((visibility("default"))) long replaced_##name(const char *path,    \
                                                                ...) __asm__(#name); \
    long replaced_##name(const char *path, ...)                                      \
    {                                                                                \
        va_list words;                                                               \
        va_start(words, path);                                                       \
        long result = exec_list(searches, path, words);                              \
        va_end(words);                                                               \
        return result;                                                               \
    }

EXEC_LIST(execl, false)
EXEC_LIST(execlp, true)

static long spawn(const Start *start, char **env)
{
    const long *given = start->arguments;
    return start->function(given[0], given[1], given[2], given[3], given[4], (long)env);
}

/* These take the environment from the variable itself. */
static long run_shell(const Start *start, char **env)
{
    char **own = environ;
    environ = env;
    long result = start->function(start->arguments[0], start->arguments[1], 0, 0, 0, 0);
    if (environ == env)
        environ = own;
    return result;
}

#define STARTING(name, starter, env)                                                               \
    REPLACE(name)                                                                                  \
    {                                                                                              \
        static Function next;                                                                      \
        return with_preload(env, starter, &(Start){next_function(&next, #name), {a, b, c, d, e}}); \
    }

STARTING(posix_spawn, spawn, (char **)f)
STARTING(posix_spawnp, spawn, (char **)f)
STARTING(system, run_shell, environ)
STARTING(popen, run_shell, environ)

/* NOLINTEND(performance-no-int-to-ptr) */
