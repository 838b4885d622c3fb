/* The system calls that the filter stops. It uses libc alone. */
#pragma once

#include <linux/audit.h>
#include <stddef.h>

#if defined(__x86_64__)
#define OWN_ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

typedef enum {
    CALL_OPEN,     /* its flags follow its path */
    CALL_OPEN_HOW, /* a pointer to them does */
    CALL_STAT,
    CALL_PROBE,
    CALL_EXEC,
    CALL_WRITE,
    CALL_MAKE,
    CALL_REMOVE,
    CALL_RENAME,
    CALL_LINK,
    CALL_SYMLINK,
    CALL_CHMOD,
    CALL_SOCKET,
    CALL_CONNECT,
    CALL_MOUNT,
    CALL_LISTEN,      /* for a filter's notifications */
    CALL_CATCH_CHILD, /* sets a handler for SIGCHLD */
} CallKind;

/* Arguments are counted from 1 here, and 0 is none. */
typedef struct {
    unsigned char dir, path;
} PathArguments;

typedef struct {
    enum {
        ALWAYS,
        IF_EQUAL,
        IF_SET,
        UNLESS_SET
    } test;
    unsigned char argument;
    unsigned value;
} Condition;

typedef struct {
    int number;
    CallKind kind;
    PathArguments first, second;
    Condition condition;
} Call;

extern const Call calls[];
extern const size_t call_count;
