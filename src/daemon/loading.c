#include "daemon/loading.h"

Loading loading_init(const DaemonOptions *options, Show *show, const Panel *panel)
{
    return (Loading){.options = options,
                     .show = show ? show_ref(show) : NULL,
                     .panel = panel ? *panel : (Panel){.size = {0}},
                     .problems = problems_new()};
}

static Panel likely_panel(const DisplayOptions *display, const Show *show)
{
    const Rotation rotation = display->rotation_given ? display->rotation : show->display.rotation;
    return (Panel){size_turn(show->stage.size, rotation), rotation};
}

void loading_run(Loading *loading)
{
    const bool is_reload = !loading->show;
    if (is_reload)
        loading->show = show_load(loading->options->config, loading->problems);
    if (!loading->show)
        return;
    if (!loading->panel.size.width)
        loading->panel = likely_panel(&loading->options->display, loading->show);
    loading->baked = baked_show_new(loading->show, loading->panel, loading->problems);
    /* At boot and on a new screen there is no better show to keep, so a bad file costs only itself.
     */
    if (loading->baked && is_reload && !baked_show_prove(loading->baked, loading->problems))
        g_clear_pointer(&loading->baked, baked_show_free);
}

void loading_finish(Loading *loading)
{
    g_clear_pointer(&loading->baked, baked_show_free);
    g_clear_pointer(&loading->show, show_unref);
    g_clear_pointer(&loading->problems, g_ptr_array_unref);
}

static void free_baked_show(void *baked)
{
    baked_show_free(baked);
}

void loading_discard(Worker *worker, BakedShow *baked)
{
    if (baked)
        worker_submit(worker, free_baked_show, NULL, baked);
}
