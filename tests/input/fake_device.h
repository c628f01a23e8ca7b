/*
 * Input devices with no kernel behind them. Each is a FIFO, and this file's ioctl() answers for
 * it, in whichever process links it, by the kind in the FIFO's name.
 */
#pragma once

#include <linux/input.h>
#include <stdbool.h>
#include <stdint.h>

/*
 * Makes `folder`/`node` and returns its kernel's end. `node` is "event", a number, a dash and one
 * of: panel (protocol B), film (resistive), pad, keys, power, tilt. Axes run from 0 to 999.
 */
int fake_device_plug(const char *folder, const char *node);
void fake_device_unplug(const char *folder, const char *node, int fd);

/* The time that events carry from now on; 0 for the time at which they are sent. */
void fake_device_set_time(int64_t time_usec);
void fake_device_send(int fd, int type, int code, int value);
/* Each is a whole frame. */
void fake_panel_land(int fd, int slot, int x, int y);
void fake_panel_lift(int fd, int slot);
void fake_key(int fd, int code, int value);

/* What a panel says of its first slot when it is asked, as after SYN_DROPPED. */
void fake_panel_set_truth(int tracking_id, int x, int y);
