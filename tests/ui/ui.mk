# SPDX-License-Identifier: GPL-2.0-only

PACKAGES_check += tmux
PACKAGES_check-page := $(PACKAGES_check) chromium
PACKAGES_bench-browser := $(PACKAGES_check)
BENCHMARKS += bench-browser
PACKAGES_picture := $(PACKAGES_check)
PACKAGES_lint += eslint

UI_PYTHON = MEMPROF_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/support $(PYTHON) -B

.PHONY: check-page bench-browser picture lint-page
check-page: all $(BUILD)/tests/tools/simulate
	$(UI_PYTHON) -m pytest -q tests/ui/check_page.py

bench-browser: all $(BUILD)/tests/tools/simulate
	$(UI_PYTHON) tests/ui/key_latency.py

picture: all $(BUILD)/demo
	$(UI_PYTHON) tests/ui/picture.py Documentation/browser.svg $(abspath $(BUILD)/demo)

# NODE_PATH lets a Node.js that is not Debian's find Debian's modules.
lint: lint-page
lint-page: | $(AFTER_DEPS)
	NODE_PATH=/usr/share/nodejs:/usr/lib/nodejs eslint --no-eslintrc -c ui/format/eslint.json \
		--format unix ui/format/page.js tests/ui/probe.js
