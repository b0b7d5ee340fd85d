# SPDX-License-Identifier: GPL-2.0-only

PACKAGES_build += libncurses-dev
LIBS += -lncursesw -ltinfo

$(BUILD)/ui/format/html.o: ui/format/page.css ui/format/page.js
