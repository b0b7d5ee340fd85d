// SPDX-License-Identifier: GPL-2.0-only
#include "ui/terminal/progress_bar.h"

#include <signal.h>

#include "ui/format/printer.h"
#include "ui/terminal/stopwatch.h"
#include "util/base/file.h"
#include "util/base/scoped.h"

enum {
	FIRST_DRAW_MS = 400,
	REDRAW_MS = 100,
	BAR_WIDTH = 20,
};

static const char erase[] = "\r\033[K";

static void erase_and_end(int number)
{
	file_write_all(STDERR_FILENO, erase, sizeof(erase) - 1);
	signal(number, SIG_DFL);
	raise(number);
}

/* Leaves alone a handler that the command has set. */
static bool catch_interrupt(void)
{
	const struct sigaction action = { .sa_handler = erase_and_end };
	struct sigaction current;

	return !sigaction(SIGINT, NULL, &current) && current.sa_handler == SIG_DFL &&
	       !sigaction(SIGINT, &action, NULL);
}

static char *describe(const char *stage, uint64_t done, uint64_t total)
{
	if (!total)
		return xasprintf("%.30s...  Ctrl-C stops", stage);
	double share = (double)MIN(done, total) / total;

	return xasprintf("%.30s [%-*.*s] %3.0f%%  Ctrl-C stops", stage, BAR_WIDTH,
			 (int)(share * BAR_WIDTH), "####################", 100 * share);
}

static void show_on_stderr(struct progress_bar *bar, const char *text)
{
	if (tcgetpgrp(STDERR_FILENO) != getpgrp())
		return;
	if (!bar->visible)
		bar->catches_interrupt = catch_interrupt();
	bar->visible = true;
	fprintf(stderr, "%s%s", erase, text);
}

static bool update(void *context, const char *stage, uint64_t done, uint64_t total)
{
	struct progress_bar *bar = context;
	uint64_t now = stopwatch_ms();

	if (now < bar->next_draw_ms)
		return true;
	SCOPED_FREE char *text = describe(stage, done, total);

	bar->next_draw_ms = now + REDRAW_MS;
	if (bar->show)
		bar->show(text);
	else
		show_on_stderr(bar, text);
	return true;
}

void progress_bar_redirect(struct progress_bar *bar, void (*show)(const char *text))
{
	progress_bar_fini(bar);
	*bar = (struct progress_bar){ { update, bar }, stopwatch_ms() + REDRAW_MS, show };
}

void progress_bar_init(struct progress_bar *bar)
{
	*bar = (struct progress_bar){ .next_draw_ms = stopwatch_ms() + FIRST_DRAW_MS };
	if (terminal_is_capable(STDERR_FILENO))
		bar->progress = (struct progress){ update, bar };
}

void progress_bar_fini(struct progress_bar *bar)
{
	if (bar->visible)
		fputs(erase, stderr);
	if (bar->catches_interrupt)
		signal(SIGINT, SIG_DFL);
	*bar = (struct progress_bar){ 0 };
}
