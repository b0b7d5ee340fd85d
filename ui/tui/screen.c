// SPDX-License-Identifier: GPL-2.0-only
#include "ui/tui/screen.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <langinfo.h>
#include <locale.h>

#include "ui/format/glyph.h"
#include "ui/tui/rescue.h"
#include "util/base/macros.h"
#include "util/base/scoped.h"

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

static struct key_event read_mouse(void)
{
	MEVENT event;

	if (getmouse(&event) != OK)
		return (struct key_event){ INPUT_NONE };
	if (event.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED))
		return (struct key_event){ event.bstate & BUTTON4_PRESSED ? INPUT_WHEEL_UP :
									    INPUT_WHEEL_DOWN };
	return (struct key_event){ event.bstate & BUTTON1_PRESSED ? INPUT_CLICK : INPUT_NONE,
				   event.y, event.x };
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

static void keyboard_prepare(void)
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

static struct key_event keyboard_read(bool wait)
{
	wint_t code;

	timeout(wait ? MAX_WAIT_MS : 0);
	int kind = get_wch(&code);

	if (kind == ERR)
		return (struct key_event){ INPUT_NONE };
	if (kind == KEY_CODE_YES)
		return code == KEY_MOUSE ? read_mouse() : (struct key_event){ function_key(code) };
	if (code == INPUT_ESCAPE && skip_sequence())
		return (struct key_event){ INPUT_NONE };
	return (struct key_event){ code == 0x7f || code == '\b' ? INPUT_BACKSPACE : (int)code };
}

/* As global as the state of ncurses itself. */
static struct {
	SCREEN *curses;
	FILE *keyboard;
	bool unicode;
	attr_t attributes[STYLE_END];
} screen;

/* Standard input may be the recording. */
static FILE *open_keyboard(void)
{
	return isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
}

static void close_keyboard(FILE *keyboard)
{
	if (keyboard && keyboard != stdin)
		fclose(keyboard);
}

/* The background stays the user's, be it light or dark. */
static void prepare_styles(void)
{
	bool coloured = style_colour_wanted() && has_colors() && start_color() == OK &&
			use_default_colors() == OK;

	for (int style = STYLE_PLAIN; style < STYLE_END; style++) {
		struct appearance look = style_appearance(style);
		/* With more than 256, as under xterm-direct, numbers above 7 are RGB values. */
		short colour = COLORS == 256 ? look.shade : (short)look.colour;

		screen.attributes[style] =
			(look.bold ? A_BOLD : 0) | (look.reverse ? A_REVERSE : 0);
		if (coloured && colour && init_pair(style, colour, -1) == OK)
			screen.attributes[style] |= COLOR_PAIR(style);
	}
}

/* In reverse video a bar would look like a hole. */
static bool is_bar(struct glyph glyph)
{
	return glyph.code >= L'█' && glyph.code <= L'▏';
}

static void put_glyph(const char *text, struct glyph glyph)
{
	char stand_in = glyph_stand_in(glyph.code);

	if (glyph.code < 0x80)
		addch(glyph.code);
	else if (screen.unicode)
		addnstr(text, glyph.size);
	else
		for (unsigned i = 0; i < glyph.width; i++)
			addch(stand_in ? stand_in : '?');
}

bool screen_is_available(void)
{
	FILE *keyboard = open_keyboard();
	bool available = keyboard && terminal_moves_cursor();

	close_keyboard(keyboard);
	return available;
}

bool screen_open(struct error *err)
{
	setlocale(LC_CTYPE, "");
	screen.unicode = !strcmp(nl_langinfo(CODESET), "UTF-8");
	screen.keyboard = open_keyboard();
	rescue_remember();
	screen.curses = screen.keyboard ? newterm(NULL, stdout, screen.keyboard) : NULL;
	if (!screen.curses) {
		close_keyboard(screen.keyboard);
		error_set(err, "cannot start the browser on this terminal");
		return error_remedy(err, "use --format text");
	}
	rescue_arm();
	keyboard_prepare();
	curs_set(0);
	prepare_styles();
	return true;
}

void screen_close(void)
{
	endwin();
	rescue_disarm();
	delscreen(screen.curses);
	close_keyboard(screen.keyboard);
	setlocale(LC_CTYPE, "C");
}

struct screen_size screen_size(void)
{
	return (struct screen_size){ LINES, COLS };
}

void screen_erase(void)
{
	erase();
}

void screen_put(const struct sheet *sheet, size_t row, struct screen_place place)
{
	const char *text = sheet_row_text(sheet, row);
	long column = (long)place.column - place.skipped;
	unsigned label = sheet->rows.items[row].label_width;
	long lit_end = !place.highlighted ? column : label ? column + label : COLS;
	bool drawn = false;
	char style = STYLE_PLAIN;

	attrset(A_NORMAL);
	if (place.highlighted || place.clears)
		mvhline(place.row, place.column, ' ' | (lit_end == COLS ? A_REVERSE : 0), COLS);
	for (struct glyph glyph; *text; text += glyph.size) {
		glyph = glyph_at(text);
		if (sheet_is_style(*text)) {
			style = *text;
			continue;
		}
		attrset(column < lit_end && !is_bar(glyph) ? A_REVERSE :
							     screen.attributes[(int)style]);
		if (column + glyph.width > COLS)
			break;
		/* A combining character goes with the one before it. */
		if (glyph.width)
			drawn = column >= place.column && move(place.row, column) == OK;
		if (drawn)
			put_glyph(text, glyph);
		column += glyph.width;
	}
}

void screen_show(void)
{
	refresh();
}

void screen_show_status(const char *text)
{
	SCOPED(sheet) sheet = { 0 };

	sheet_add(&sheet, STYLE_PLAIN, text);
	sheet_end_row(&sheet);
	screen_put(&sheet, 0, (struct screen_place){ LINES - 1, .highlighted = true });
	refresh();
}

void screen_ring(void)
{
	beep();
}

struct key_event screen_read(bool wait)
{
	struct key_event input = keyboard_read(wait);

	if (input.key == INPUT_NONE && !isatty(fileno(screen.keyboard)))
		input.key = INPUT_CLOSED;
	return input;
}
