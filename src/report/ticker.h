/* Shows on the terminal how far a run has come, and wipes that before anything else is printed. */
#pragma once

#include "report/text_reporter.h"

typedef struct Ticker Ticker;

/* With no picture it shows one line, once a run has lasted a while. Returns NULL where redrawing
 * could end up in a log or among another program's output. The functions below accept NULL. */
Ticker *ticker_new(const Tree *tree, const ReportOptions *options, PictureFunc picture);
void ticker_free(Ticker *ticker);

void ticker_handle(Ticker *ticker, const Event *event);

/* Call it before printing text. The ticker stays away for as long as a line is left open. */
void ticker_make_way(Ticker *ticker, const char *text);
