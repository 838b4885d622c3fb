/* A bar that fills as files end. */
#include "report/reporter_flags.h"

static void draw(TextBuffer *buffer, const Score *score)
{
    const ReportOptions *options = buffer->options;
    const Tally *tally = &score->tally;
    int width = buffer->columns / 2 - 1, filled = (int)(width * score->done);
    buffer_add(buffer, INK_FAINT, "  %s", reporter_setting(options, "open", "["));
    buffer_repeat(buffer, INK_PLAIN, reporter_setting(options, "complete", "▬"), filled);
    buffer_repeat(buffer, INK_PLAIN, reporter_setting(options, "incomplete", "."), width - filled);
    buffer_add(buffer, INK_FAINT, "%s", reporter_setting(options, "close", "]"));
    if (reporter_setting_is_on(options, "verbose"))
        buffer_add(buffer, INK_FAINT, " %u of %u", tally_total(tally) - tally->stale,
                   tally_total(tally));
    buffer_end_line(buffer);
}

static const char *const settings[] = {"open", "complete", "incomplete", "close", "verbose", NULL};
static const TextStyle style = {.picture = draw};
const Reporter progress_reporter = {"progress", .settings = settings, .style = &style};
