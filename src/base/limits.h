/* The limits that the manual states. */
#pragma once

#define LIMIT_CONFIG_BYTES (4 << 20)
#define LIMIT_OBJECTS 65536
#define LIMIT_BURST 256
#define LIMIT_MIN_PERIOD_USEC 10000
#define LIMIT_ACTION_DEPTH 16
#define LIMIT_PICTURE_SIDE 16384
#define LIMIT_LAYERS 1024     /* in one scene */
#define LIMIT_TIMERS 8        /* `every` entries in one group */
#define LIMIT_LINE_BYTES 1024 /* typed or scanned */
#define LIMIT_TEXT_BYTES 4096 /* one text, with its values filled in */
#define LIMIT_FINGERS 32
#define LIMIT_SCRATCHED 256      /* objects at once */
#define LIMIT_OWN_COUNTERS 16    /* of one object */
#define LIMIT_OWN_TEXT_BYTES 255 /* in one of those */
#define LIMIT_SCENES_BACK 32
