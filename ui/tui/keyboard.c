// SPDX-License-Identifier: GPL-2.0-only
#include "ui/tui/keyboard.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>

#include "util/base/macros.h"

enum {
	ESCAPE_DELAY_MS = 25,
	/* ncurses sleeps through a resize that comes just before it reads. */
	MAX_WAIT_MS = 500,
};

/* Terminals send these whatever TERM says: under tmux and PuTTY, and just after Ctrl-Z and fg. */
static void define_common_keys(void)
{
	static const struct {
		const char *sequence;
		int key;
	} keys[] = {
		{ "\033[1~", KEY_HOME }, { "\033[7~", KEY_HOME }, { "\033[H", KEY_HOME },
		{ "\033OH", KEY_HOME },	 { "\033[4~", KEY_END },  { "\033[8~", KEY_END },
		{ "\033[F", KEY_END },	 { "\033OF", KEY_END },	  { "\033[A", KEY_UP },
		{ "\033[B", KEY_DOWN },	 { "\033[C", KEY_RIGHT }, { "\033[D", KEY_LEFT },
	};

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		if (!key_defined(keys[i].sequence))
			define_key(keys[i].sequence, keys[i].key);
}

/* After an Esc: swallows the rest of an unknown key's sequence, which would act as keys. */
static bool skip_sequence(void)
{
	timeout(0);
	int next = getch();

	if (next != '[') {
		if (next != ERR)
			ungetch(next);
		return false;
	}
	while ((next = getch()) != ERR && next < '@')
		;
	return true;
}

static struct input read_mouse(void)
{
	MEVENT event;

	if (getmouse(&event) != OK)
		return (struct input){ INPUT_NONE };
	if (event.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED))
		return (struct input){ event.bstate & BUTTON4_PRESSED ? INPUT_WHEEL_UP :
									INPUT_WHEEL_DOWN };
	return (struct input){ event.bstate & BUTTON1_PRESSED ? INPUT_CLICK : INPUT_NONE, event.y,
			       event.x };
}

static int function_key(wint_t code)
{
	static const int keys[][2] = {
		{ KEY_UP, INPUT_UP },
		{ KEY_DOWN, INPUT_DOWN },
		{ KEY_LEFT, INPUT_LEFT },
		{ KEY_RIGHT, INPUT_RIGHT },
		{ KEY_PPAGE, INPUT_PAGE_UP },
		{ KEY_NPAGE, INPUT_PAGE_DOWN },
		{ KEY_HOME, INPUT_HOME },
		{ KEY_END, INPUT_END },
		{ KEY_ENTER, INPUT_ENTER },
		{ KEY_BTAB, INPUT_BACK_TAB },
		{ KEY_BACKSPACE, INPUT_BACKSPACE },
		{ KEY_F(1), INPUT_HELP },
	};

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		if (keys[i][0] == (int)code)
			return keys[i][1];
	return INPUT_NONE;
}

void keyboard_prepare(void)
{
	cbreak();
	noecho();
	typeahead(-1);
	keypad(stdscr, TRUE);
	define_common_keys();
	set_escdelay(ESCAPE_DELAY_MS);
	mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
	mouseinterval(0);
}

struct input keyboard_read(bool wait)
{
	wint_t code;

	timeout(wait ? MAX_WAIT_MS : 0);
	int kind = get_wch(&code);

	if (kind == ERR)
		return (struct input){ INPUT_NONE };
	if (kind == KEY_CODE_YES)
		return code == KEY_MOUSE ? read_mouse() : (struct input){ function_key(code) };
	if (code == INPUT_ESCAPE && skip_sequence())
		return (struct input){ INPUT_NONE };
	return (struct input){ code == 0x7f || code == '\b' ? INPUT_BACKSPACE : (int)code };
}
