/* Text and QR sprites, and the {values} in them. */
#pragma once

#include "show/keys.h"

typedef struct {
    const Formula *const *texts;
    int text_count;
    TextStyle style;
} TextSpec;

ValueReader read_texts; /* TextSpec */

/* `size` is 0 where it was not given. `where` holds the texts. */
Sprite *text_sprite(Loader *loader, SpriteKind kind, const TextSpec *spec, Extent size,
                    const Node *where);

/* Having texts in several languages brings the counter `language` into being. */
void text_note_languages(Loader *loader, const Node *texts);
/* Reports characters that no installed font has, if the loader is thorough. */
void text_check_characters(Loader *loader, const TextStyle *style, const Node *text);
