/* The kiosk's screen, small and upright, for the Now page. */
#pragma once

#include "console/call.h"

void screen_send(Call *call);
