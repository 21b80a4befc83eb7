AC_INIT([cusim], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])
AC_PROG_CC
AM_PROG_AR
LT_INIT([pic-only])
AC_CANONICAL_HOST
AM_CONDITIONAL([HOST_X86_64], [test "$host_cpu" = x86_64])
PKG_CHECK_MODULES([JANSSON], [jansson])
PKG_CHECK_MODULES([SLEEF], [sleef])
PKG_CHECK_MODULES([ZSTD], [libzstd])
PKG_CHECK_MODULES([CHECK], [check])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
