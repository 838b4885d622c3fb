#include "exec/common.h"

#include "program/compare.h"

struct Common {
    Program *program;
    Recording *recording;
};

Common *common_new(Graph *graph, const RecordingSpec *spec)
{
    RecordingSpec own = *spec;
    own.program = program_new(graph, &(ProgramSpec){.is_common = TRUE}, NULL);
    program_load(own.program);
    program_begin_run(own.program);
    return g_memdup2(&(Common){own.program, recording_new(&own)}, sizeof(Common));
}

void common_free(Common *common)
{
    recording_free(common->recording);
    program_free(common->program);
    g_free(common);
}

Recording *common_recording(const Common *common)
{
    return common->recording;
}

Program *common_program(Common *common)
{
    recording_flush(common->recording);
    g_ptr_array_unref(recording_take_writes(common->recording));
    program_take_installed(common->program);
    return common->program;
}

gboolean common_is_outdated(Common *common)
{
    Program *program = common_program(common);
    program_load(program);
    g_auto(ProgramChange) change = program_compare(program);
    return change.state == PROGRAM_CHANGED;
}
