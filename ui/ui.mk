# SPDX-License-Identifier: GPL-2.0-only

PACKAGES_build += libncurses-dev
LIBS += -lncursesw -ltinfo

$(BUILD)/ui/html/html.o: ui/html/page.css ui/html/page.js
