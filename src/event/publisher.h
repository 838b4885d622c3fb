/* The one way out for events. It gives each the number of the run that it belongs to. */
#pragma once

#include "event/event.h"

typedef struct Publisher Publisher;

Publisher *publisher_new(EventFunc on_event, gpointer data);
void publisher_free(Publisher *publisher);

/* No event leaves afterwards. */
void publisher_close(Publisher *publisher);

/* Only an EVENT_RUN_START comes with its run. */
void publish(Publisher *publisher, Event event);
void publish_log(Publisher *publisher, LogLevel level, const char *format, ...) G_GNUC_PRINTF(3, 4);
