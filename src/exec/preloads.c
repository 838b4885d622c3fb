#include "exec/preloads.h"

#include "base/child.h"
#include "base/wait.h"

enum {
    PROBE_DEADLINE_S = 20
};

typedef struct {
    Hash launch;
    Preloads *all;
    Common *common;
    Child *child; /* NULL once it has ended */
    guint deadline_source;
} Probe;

struct Preloads {
    Graph *graph;
    const Tracing *tracing;
    GSourceOnceFunc probed;
    gpointer data;
    GPtrArray *probes;
};

static void stop(Probe *probe)
{
    g_clear_handle_id(&probe->deadline_source, g_source_remove);
    g_clear_pointer(&probe->child, child_free);
}

static void probe_free(gpointer data)
{
    Probe *probe = data;
    stop(probe);
    common_free(probe->common);
    g_free(probe);
}

Preloads *preloads_new(Graph *graph, const Tracing *tracing, GSourceOnceFunc probed, gpointer data)
{
    const Preloads preloads = {graph, tracing, probed, data,
                               g_ptr_array_new_with_free_func(probe_free)};
    return g_memdup2(&preloads, sizeof preloads);
}

void preloads_free(Preloads *preloads)
{
    g_ptr_array_unref(preloads->probes);
    g_free(preloads);
}

static void end(Probe *probe)
{
    stop(probe);
    recording_finish(common_recording(probe->common));
    probe->all->probed(probe->all->data);
}

static void give_up(gpointer data)
{
    Probe *probe = data;
    program_note_gap(common_program(probe->common), "has preloads that cannot be traced");
    end(probe);
}

static void on_overdue(gpointer probe)
{
    ((Probe *)probe)->deadline_source = 0;
    give_up(probe);
}

/* A preload that fails does so for the tests too, after the same reads. */
static void on_exited(int code, gpointer probe)
{
    end(probe);
}

static void ignore_bytes(const char *bytes, gsize length, gpointer data)
{
}

static void start(Probe *probe, Launch *launch)
{
    static const ChildHooks hooks = {ignore_bytes, ignore_bytes, on_exited};
    const Preloads *all = probe->all;
    probe->common =
        common_new(all->graph, &(RecordingSpec){.tracing = all->tracing, .harmed = give_up, probe});
    if (all->tracing->is_on) {
        recording_wrap(common_recording(probe->common), launch);
        probe->child = child_start(launch, &hooks, probe, NULL);
    }
    if (probe->child)
        probe->deadline_source = deadline_add(PROBE_DEADLINE_S, on_overdue, probe);
    else
        program_note_gap(common_program(probe->common), "has preloads, which are not traced");
}

Program *preloads_find(Preloads *preloads, const RunnerSettings *settings, const NodeJs *node)
{
    Hash kind = hash_join_strv(hash_join_strv(hash_text(settings->dir), settings->node_args),
                               settings->env);
    Probe *probe = NULL;
    for (guint i = 0; i < preloads->probes->len && !probe; i++) {
        if (hash_equal(((Probe *)preloads->probes->pdata[i])->launch, kind))
            probe = preloads->probes->pdata[i];
    }
    if (!probe) {
        probe = g_memdup2(&(Probe){kind, preloads}, sizeof *probe);
        g_ptr_array_add(preloads->probes, probe);
        g_auto(Launch) launch = bare_node_launch(settings, node);
        start(probe, &launch);
    }
    return probe->child ? NULL : common_program(probe->common);
}

gboolean preloads_are_outdated(const Preloads *preloads)
{
    for (guint i = 0; i < preloads->probes->len; i++) {
        if (common_is_outdated(((Probe *)preloads->probes->pdata[i])->common))
            return TRUE;
    }
    return FALSE;
}
