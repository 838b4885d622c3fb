#include "event/publisher.h"

struct Publisher {
    EventFunc on_event; /* NULL once it is closed */
    gpointer data;
    guint run;
};

Publisher *publisher_new(EventFunc on_event, gpointer data)
{
    return g_memdup2(&(Publisher){on_event, data}, sizeof(Publisher));
}

void publisher_free(Publisher *publisher)
{
    g_free(publisher);
}

void publisher_close(Publisher *publisher)
{
    publisher->on_event = NULL;
}

void publish(Publisher *publisher, Event event)
{
    if (event.kind == EVENT_RUN_START)
        publisher->run = event.run;
    event.run = publisher->run;
    if (publisher->on_event)
        publisher->on_event(&event, publisher->data);
}

void publish_log(Publisher *publisher, LogLevel level, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    publish(publisher, (Event){EVENT_LOG, .text = valid, .level = level});
}
