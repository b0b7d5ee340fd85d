# SPDX-License-Identifier: GPL-2.0-only
LIBS += -lelf
PACKAGES_build += libelf-dev
