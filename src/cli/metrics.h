/* `diorama ctl metrics`: the status and the stock, in Prometheus's text format. */
#pragma once

/* Prints them, or replaces `file` with them unless that is NULL. Returns the exit status. */
int metrics_report(const char *socket, const char *file);
