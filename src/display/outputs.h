/* Which socket of which card to play on. Card numbers change between boots and decide nothing. */
#pragma once

#include "display/backend.h"
#include "display/card.h"

typedef struct {
    Card *card;
    drmModeConnector *connector;
    char name[32]; /* as in "HDMI-A-1" */
} Output;

void output_finish(Output *output);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Output, output_finish)

/*
 * Looks through every card and closes all but the chosen one. `held` is a card that is open
 * already, or NULL. Sets `unsettled` if a card could not be had, which may change unannounced.
 */
bool outputs_choose(const char *root, Card *held, const Search *search, Output *best,
                    bool *unsettled, GError **error);
