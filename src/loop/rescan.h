/* Keeps the scan of the project up to date: at the start, and after a change that calls for it. The
 * slow steps run in a thread. */
#pragma once

#include "base/wakeup.h"
#include "loop/first_run.h"
#include "loop/turn.h"
#include "scan/scan.h"

typedef struct Rescan Rescan;

/* What the next scan is to find out again. Each covers those before it. */
typedef enum {
    RESCAN_NOTHING,
    RESCAN_FILES,
    RESCAN_CALLS, /* the scripts are read again, but no program is asked again what they run */
    RESCAN_SETTINGS,
    RESCAN_RUNNERS, /* it restarts them too */
} RescanLevel;

/* Takes config, for the first scan, which is asked for at once. argv is to load it again, and must
 * outlive this. Of use, only the switches are read. wakeup is woken whenever a scan has taken a
 * step. */
Rescan *rescan_new(Config *config, char *const *argv, const ProjectUse *use, Git *git, Pool *pool,
                   Wakeup *wakeup);

/* After the pool, whose runners may still answer. */
void rescan_free(Rescan *rescan);

/* The last to succeed, or NULL. */
const Scan *rescan_current(const Rescan *rescan);

/* Its config, or before that the first. */
const Config *rescan_config(const Rescan *rescan);

/* Why the settings on disk cannot be used, or NULL. */
const char *rescan_problem(const Rescan *rescan);

void rescan_ask(Rescan *rescan, RescanLevel level);
gboolean rescan_is_asked(const Rescan *rescan);

/* Asks for a scan that makes up for changes which nothing could report: to the test files, and to
 * the settings if the disk shows one. */
void rescan_catch_up(Rescan *rescan);

/* Each asks for the scan that it calls for. calls is a list of Report, or NULL for none. */
void rescan_take_calls(Rescan *rescan, const RunnerSettings *wrapper, const GPtrArray *calls);
void rescan_set_coupled(Rescan *rescan, const RunnerSettings *call, gboolean is_coupled);
void rescan_add_script(Rescan *rescan, const char *name);
void rescan_drop_patterns(Rescan *rescan);

/* Asks for the scan that a change to path calls for, if any, and returns whether it is one to the
 * settings. was_file says that path was known to be a file. */
gboolean rescan_note_change(Rescan *rescan, const char *path, gboolean was_file);

/* Files were changing as the last scan ended, so it may have missed one in mid-save. The next save
 * then asks for another. */
void rescan_set_doubt(Rescan *rescan, gboolean has_doubt);
void rescan_note_save(Rescan *rescan);

typedef struct {
    gboolean has_ended;
    gboolean has_failed;    /* see rescan_problem */
    gboolean has_restarted; /* the runners */
    Scan *replaced;         /* may be NULL */
    FirstRun *first_run;    /* from the first scan; else NULL */
} RescanNews;

void rescan_news_clear(RescanNews *news);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RescanNews, rescan_news_clear)

/* Starts the scan that has been asked for, or takes its next step. If one ends, news tells of it,
 * and another may be due. */
Wait rescan_advance(Rescan *rescan, RescanNews *news);
