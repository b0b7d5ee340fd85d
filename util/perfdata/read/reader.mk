# SPDX-License-Identifier: GPL-2.0-only
LIBS += -lz
PACKAGES_build += zlib1g-dev
