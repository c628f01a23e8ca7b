/* Keeps the text console and its cursor from drawing over a framebuffer. */
#pragma once

/* Returns a descriptor for terminal_restore, or -1, having logged why. */
int terminal_silence(const char *root);
void terminal_restore(int fd);
