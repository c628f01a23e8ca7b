AC_INIT([Diorama], [0.1.0], [], [diorama])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar dist-xz no-dist-gzip -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_SED
AC_PROG_LN_S
AC_CHECK_PROG([LOWDOWN], [lowdown], [lowdown])
AM_CONDITIONAL([HAVE_LOWDOWN], [test -n "$LOWDOWN"])

PKG_CHECK_MODULES([DEPS], [
    alsa gdk-pixbuf-2.0 gio-2.0 glib-2.0 >= 2.74 json-c libconfig libdrm libevdev libjpeg libpng
    libqrencode librsvg-2.0 libsystemd libwebp libwebpdemux libzstd mtdev pangocairo pangofc
    harfbuzz
    pixman-1 sndfile sqlite3 xkbcommon zlib
    fontconfig freetype2 lcms2 libheif libmpg123 libtiff-4 >= 4.5 libxml-2.0])
AC_CHECK_LIB([csv], [csv_parse], [DEPS_LIBS="$DEPS_LIBS -lcsv"], [AC_MSG_ERROR([libcsv is missing])])
AC_CHECK_LIB([gif], [DGifOpen], [DEPS_LIBS="$DEPS_LIBS -lgif"], [AC_MSG_ERROR([giflib is missing])])
# Other people's headers are not held to our warnings.
DEPS_CFLAGS=$(echo " $DEPS_CFLAGS" | $SED 's/ -I/ -isystem /g')

PKG_CHECK_MODULES([SDL], [sdl2], [have_sdl=yes], [have_sdl=no])
SDL_CFLAGS=$(echo " $SDL_CFLAGS" | $SED 's/ -I/ -isystem /g')
AM_CONDITIONAL([HAVE_SDL], [test "$have_sdl" = yes])
PKG_CHECK_MODULES([CONSOLE], [gnutls libarchive libsoup-3.0 >= 3.2 libxcrypt zbar], [have_console=yes], [have_console=no])
CONSOLE_CFLAGS=$(echo " $CONSOLE_CFLAGS" | $SED 's/ -I/ -isystem /g')
AM_CONDITIONAL([HAVE_CONSOLE], [test "$have_console" = yes])
PKG_CHECK_MODULES([VIDEO], [libavcodec >= 59.24 libavformat libavutil libswresample libswscale],
    [AC_CHECK_LIB([yuv], [RotatePlane_16], [have_video=yes], [have_video=no])], [have_video=no])
VIDEO_CFLAGS=$(echo " $VIDEO_CFLAGS" | $SED 's/ -I/ -isystem /g')
VIDEO_LIBS="$VIDEO_LIBS -lyuv"
AM_CONDITIONAL([HAVE_VIDEO], [test "$have_video" = yes])
PKG_CHECK_MODULES([SYNC], [libpq], [have_sync=yes], [have_sync=no])
SYNC_CFLAGS=$(echo " $SYNC_CFLAGS" | $SED 's/ -I/ -isystem /g')
AM_CONDITIONAL([HAVE_SYNC], [test "$have_sync" = yes])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])

# The compiler is asked, since a Pi's 32-bit system runs on a 64-bit kernel and uname misleads.
AC_CHECK_DECL([__x86_64__], [cpu=x86_64], [AC_CHECK_DECL([__arm__], [cpu=arm32], [cpu=other])])
AM_CONDITIONAL([CPU_X86_64], [test "$cpu" = x86_64])
AM_CONDITIONAL([CPU_ARM32], [test "$cpu" = arm32])
# ARMv6 has no 64-bit atomic instructions. Elsewhere --as-needed drops this again.
AC_CHECK_LIB([atomic], [atomic_flag_clear])

AC_ARG_WITH([systemdsystemunitdir],
    [AS_HELP_STRING([--with-systemdsystemunitdir=DIR], [where the unit goes])],
    [], [with_systemdsystemunitdir='${prefix}/lib/systemd/system'])
AC_SUBST([systemdsystemunitdir], [$with_systemdsystemunitdir])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes"
WARNING_CFLAGS="$WARNING_CFLAGS -Wundef -Wvla -Wwrite-strings -Wfloat-conversion -Wpointer-arith"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
AC_MSG_NOTICE([
    prefix    $prefix
    preview   $have_sdl
    video     $have_video
    console   $have_console
    sync      $have_sync
    tests     $have_cmocka])
