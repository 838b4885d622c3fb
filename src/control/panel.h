/* The panel on the server's page, as a second screen: it is shown the tree, and sends commands
 * back. See "Targets" in docs/dev/protocol.md. */
#pragma once

#include "base/json.h"
#include "event/command.h"
#include "event/event.h"
#include "tree/tree.h"

typedef struct Panel Panel;

typedef struct {
    void (*show)(const cJSON *view, gpointer data); /* sends it to the server */
    CommandFunc command;
    JudgeFunc judge;
    gpointer data;
} PanelHooks;

/* tree must outlive it. */
Panel *panel_new(const Tree *tree, const PanelHooks *hooks);
void panel_free(Panel *panel);

/* The page is shown what has changed at its next frame. */
void panel_handle(Panel *panel, const Event *event);

/* Takes a message from the server, and passes over those that are not the page's. */
void panel_receive(Panel *panel, const cJSON *message);

/* Whether the page's Finish was pressed. */
gboolean panel_has_finished(const Panel *panel);
