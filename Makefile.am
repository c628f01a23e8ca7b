AM_CPPFLAGS = -include config.h -I$(srcdir)/src $(DEPS_CFLAGS) \
	-DSYSCONFDIR='"$(sysconfdir)"' -DPKGDATADIR='"$(pkgdatadir)"' \
	-DPKGLIBEXECDIR='"$(pkglibexecdir)"' -DLOCALSTATEDIR='"$(localstatedir)"'
# Without fused multiply-add, a seed gives the same show on every processor.
AM_CFLAGS = -std=gnu11 -pthread -ffp-contract=off -fno-math-errno $(WARNING_CFLAGS)
AM_LDFLAGS = -Wl,--as-needed
ARFLAGS = cr

# Everything but main() is one internal library, which the programs and the tests share.
noinst_LIBRARIES = libdiorama.a
libdiorama_a_SOURCES =
libdiorama_a_LIBADD =
DIORAMA_LIBS = libdiorama.a $(DEPS_LIBS) -lm

# A program that names no libraries of its own is a test.
check_LIBRARIES = libtestsupport.a
libtestsupport_a_SOURCES =
LDADD = libtestsupport.a $(DIORAMA_LIBS) $(CMOCKA_LIBS)
check_PROGRAMS =
TESTS = $(check_PROGRAMS)
AM_TESTS_ENVIRONMENT = export DIORAMA_SOURCE_DIR='$(abs_srcdir)' DIORAMA_BUILD_DIR='$(abs_builddir)' \
	DIORAMA_HELPER_DIR='$(abs_builddir)';

bin_PROGRAMS = diorama
diorama_SOURCES = src/cli/main.c
diorama_LDADD = $(DIORAMA_LIBS)
EXTRA_PROGRAMS =
EXTRA_DIST = CHANGELOG.md README.md dev fleet
CLEANFILES = $(EXTRA_PROGRAMS)

# Each folder lists its own sources, and the tests of them.
include src/base/module.am
include src/table/module.am
include src/art/module.am
include src/map/module.am
include src/show/module.am
include src/render/module.am
include src/world/module.am
include src/display/module.am
include src/input/module.am
include src/sound/module.am
include src/video/module.am
include src/store/module.am
include src/player/module.am
include src/daemon/module.am
include src/cli/module.am
include src/preview/module.am
include src/console/module.am
include src/editor/module.am
include src/sync/module.am
include conf/module.am
include systemd/module.am
include docs/module.am
include tests/support/module.am
include tests/bench/module.am
include tests/arm/module.am
include tests/system/module.am
include tests/shows/module.am
include tests/install/module.am

# For ThreadSanitizer. These start no threads of their own, and the others' tests use them.
UNTHREADED = $(foreach folder,art formula input show shows world,tests/$(folder)/%) \
	tests/store/test_wins
check-threaded:
	$(MAKE) check check_PROGRAMS='$(filter-out $(UNTHREADED),$(check_PROGRAMS))'
.PHONY: check-threaded

# What clang-tidy needs to read any source file.
lint-flags:
	@echo -I$(abs_builddir) $(subst $(srcdir)/,$(abs_srcdir)/,$(AM_CPPFLAGS)) $(SDL_CFLAGS) $(CONSOLE_CFLAGS) \
	    $(SYNC_CFLAGS) -std=gnu11
.PHONY: lint-flags
