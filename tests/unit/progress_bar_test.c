// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/unit.h"

#include <pty.h>
#include <signal.h>
#include <sys/wait.h>

#include "ui/terminal/progress_bar.h"
#include "util/base/buffer.h"
#include "util/base/scoped.h"

static void work_for_ever(void)
{
	struct progress_bar bar;

	setenv("TERM", "xterm", 1);
	signal(SIGINT, SIG_DFL);
	alarm(60);
	progress_bar_init(&bar);
	while (progress_update(&bar.progress, "counting", 1, 4))
		usleep(10000);
	_exit(0);
}

/* Reads up to @mark, or to the end. */
static const char *read_until(int terminal, const char *mark, struct buffer *seen)
{
	char byte;

	seen->size = 0;
	while ((!mark || !strstr(buffer_text(seen), mark)) && read(terminal, &byte, 1) == 1)
		buffer_add_u8(seen, byte);
	return buffer_text(seen);
}

TEST(slow_work_shows_a_bar_which_ctrl_c_erases)
{
	SCOPED(buffer) seen = { 0 };
	SCOPED_CLOSE int terminal = -1;
	pid_t child = forkpty(&terminal, NULL, NULL, NULL);
	int status;

	if (child < 0)
		skip();
	if (!child)
		work_for_ever();
	assert_contains(read_until(terminal, "stops", &seen),
			"counting [#####               ]  25%");
	kill(child, SIGINT);
	const char *rest = read_until(terminal, NULL, &seen);

	assert_int_equal(waitpid(child, &status, 0), child);
	assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT);
	assert_true(seen.size >= 4);
	assert_string_equal(rest + seen.size - 4, "\r\033[K");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(slow_work_shows_a_bar_which_ctrl_c_erases),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
