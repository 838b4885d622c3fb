/* Notices from looking at folders again and again, in sweeps that take short turns. */
#pragma once

#include "watch/notice.h"

typedef struct Poller Poller;

/* Asked for each folder in each sweep: whether something else has taken over its watching. If so,
 * the folder is compared one last time and dropped. */
typedef gboolean (*PollerHandover)(const char *dir, gpointer data);

Poller *poller_new(int interval_ms, NoticeFunc notice, PollerHandover handover, gpointer data);
void poller_free(Poller *poller);

/* Follows the entry name of dir from now on, or every entry when name is NULL. */
void poller_add(Poller *poller, const char *dir, const char *name);
void poller_remove(Poller *poller, const char *dir);
gboolean poller_has(const Poller *poller, const char *dir);

/* When poller_work next has work, or G_MAXINT64 when no folder is polled. */
gint64 poller_due_us(const Poller *poller);

/* Brings the next sweep forward to now, unless the last ended less than its own length ago. */
void poller_hurry(Poller *poller);

/* Goes on with the sweep that is due, if any, until about deadline_us. */
void poller_work(Poller *poller, gint64 deadline_us);
gboolean poller_is_sweeping(const Poller *poller);

/* Begins a sweep now, in place of one that may have passed a folder already. */
void poller_start_over(Poller *poller);
