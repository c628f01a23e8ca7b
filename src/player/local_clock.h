/* The clock on the wall, as microseconds from the start of 1970 in this time zone. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

int64_t local_clock_now_usec(void);
/* "2027-02-06 14:05", with or without seconds, or a date alone. */
bool local_clock_parse(const char *text, int64_t *usec);
