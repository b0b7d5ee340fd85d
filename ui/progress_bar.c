// SPDX-License-Identifier: GPL-2.0-only
#include "ui/progress_bar.h"

#include <signal.h>
#include <time.h>

#include "ui/text/printer.h"
#include "util/base/file.h"
#include "util/base/scoped.h"

enum {
	FIRST_DRAW_NS = 400 * 1000 * 1000,
	REDRAW_NS = 100 * 1000 * 1000,
	BAR_WIDTH = 20,
};

static const char erase[] = "\r\033[K";

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return now.tv_sec * 1000000000ull + now.tv_nsec;
}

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

static void draw(const char *stage, uint64_t done, uint64_t total)
{
	double share = total ? (double)MIN(done, total) / total : 0;

	if (total)
		fprintf(stderr, "%s%.30s [%-*.*s] %3.0f%%  Ctrl-C stops", erase, stage, BAR_WIDTH,
			(int)(share * BAR_WIDTH), "####################", 100 * share);
	else
		fprintf(stderr, "%s%.30s...  Ctrl-C stops", erase, stage);
}

static bool update(void *context, const char *stage, uint64_t done, uint64_t total)
{
	struct progress_bar *bar = context;
	uint64_t now = now_ns();

	if (now < bar->next_draw_ns)
		return true;
	bar->next_draw_ns = now + REDRAW_NS;
	if (tcgetpgrp(STDERR_FILENO) != getpgrp())
		return true;
	if (!bar->visible)
		bar->catches_interrupt = catch_interrupt();
	bar->visible = true;
	draw(stage, done, total);
	return true;
}

void progress_bar_init(struct progress_bar *bar)
{
	*bar = (struct progress_bar){ .next_draw_ns = now_ns() + FIRST_DRAW_NS };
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
