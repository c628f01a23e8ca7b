/* Loads shows written in tests. Beside them lie dot.png (4x2, its left half clear) and pop.wav. */
#pragma once

#include "../support/support.h"
#include "show/show.h"

/* Where such a show is said to be: "test.conf" in the scratch folder. */
const char *show_test_path(void);

/* In these, ' stands for ". The show lives until the next one is loaded. */
const Show *show_test_load(const char *text);
/* Its problems, one a line, without the folder. Fails if it loads. */
const char *show_test_refusal(const char *text);
/* Saves a file in the scratch folder. */
const char *show_test_write(const char *name, const char *text);
const char *show_test_join(const Problems *problems);

/* A show with one scene, `main`, on an 800x400 stage; its layers start on line 1. */
#define WITH_LAYERS(layers) "stage={size=(800,400)}; scenes={main={layers=(" layers ")}};"
