#include "display/terminal.h"

#include <fcntl.h>
#include <linux/kd.h>
#include <linux/vt.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/log.h"

/* Without privileges only one's own terminal can be switched; the service gets it as its input. */
static int open_console(const char *root)
{
    int mode;
    struct stat status;
    if (ioctl(STDIN_FILENO, KDGETMODE, &mode) == 0 && fstat(STDIN_FILENO, &status) == 0) {
        /* Any other terminal in front would go on drawing. */
        ioctl(STDIN_FILENO, VT_ACTIVATE, minor(status.st_rdev));
        return fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    }
    g_autofree char *in_front = g_build_filename(root, "dev/tty0", NULL);
    return open(in_front, O_RDWR | O_CLOEXEC | O_NOCTTY);
}

int terminal_silence(const char *root)
{
    const int fd = open_console(root);
    if (fd >= 0 && ioctl(fd, KDSETMODE, KD_GRAPHICS) == 0)
        return fd;
    log_warning("console text may show over the picture; start Diorama as a service or from the "
                "console itself");
    if (fd >= 0)
        close(fd);
    return -1;
}

void terminal_restore(int fd)
{
    if (fd < 0)
        return;
    ioctl(fd, KDSETMODE, KD_TEXT);
    close(fd);
}
