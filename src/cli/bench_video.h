/* For diorama bench: whether each of a show's videos keeps up here. */
#pragma once

#include <json.h>

#include "player/baked_show.h"

/* Decodes some of each, as fast as it will go. Returns an array. */
json_object *bench_videos(const BakedShow *baked);
bool bench_videos_keep_up(json_object *videos);
void bench_videos_print(json_object *videos);
