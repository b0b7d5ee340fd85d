# SPDX-License-Identifier: GPL-2.0-only
LIBS += -lzstd
PACKAGES_build += libzstd-dev
