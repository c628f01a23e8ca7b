#pragma once

#include "art/fonts.h"
#include "art/source.h"

/*
 * The markup to hand to librsvg, which must draw it with `*fonts` if that has been set. With
 * `probed`, which is the source itself, it is only good for measuring, and the flaws, links and
 * inner pixels are filled in.
 */
GBytes *svg_mend(const Source *source, Source *probed, Fonts **fonts, GError **error);

/* If so, the XML parser's limits must stay on, though an embedded photograph can pass them. */
bool svg_may_have_entities(GBytes *markup);
