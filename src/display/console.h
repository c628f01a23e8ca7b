/* Keeps the text console and its cursor from drawing over a framebuffer. */
#pragma once

/* Returns a descriptor for console_restore, or -1, having logged why. */
int console_silence(const char *root);
void console_restore(int fd);
