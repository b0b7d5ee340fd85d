// SPDX-License-Identifier: GPL-2.0-only
#include "ui/tui/screen.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <langinfo.h>
#include <locale.h>

#include "ui/text/glyph.h"
#include "ui/tui/rescue.h"
#include "util/base/scoped.h"

enum {
	ESCAPE_DELAY_MS = 25
};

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
		short colour = COLORS >= 256 ? look.shade : (short)look.colour;

		screen.attributes[style] =
			(look.bold ? A_BOLD : 0) | (look.reverse ? A_REVERSE : 0);
		if (coloured && colour && init_pair(style, colour, -1) == OK)
			screen.attributes[style] |= COLOR_PAIR(style);
	}
}

/* Terminals disagree with their own descriptions about these, above all under tmux and PuTTY. */
static void define_common_keys(void)
{
	static const char *const homes[] = { "\033[1~", "\033[7~", "\033[H", "\033OH" };
	static const char *const ends[] = { "\033[4~", "\033[8~", "\033[F", "\033OF" };

	for (size_t i = 0; i < COUNT_OF(homes); i++) {
		if (!key_defined(homes[i]))
			define_key(homes[i], KEY_HOME);
		if (!key_defined(ends[i]))
			define_key(ends[i], KEY_END);
	}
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
	cbreak();
	noecho();
	curs_set(0);
	typeahead(-1);
	keypad(stdscr, TRUE);
	define_common_keys();
	set_escdelay(ESCAPE_DELAY_MS);
	mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
	mouseinterval(0);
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

void screen_put(const struct sheet *sheet, size_t row, struct placement place)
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
		attrset(column < lit_end && !is_bar(glyph) ? A_REVERSE : screen.attributes[(int)style]);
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
	screen_put(&sheet, 0, (struct placement){ LINES - 1, .highlighted = true });
	refresh();
}

void screen_ring(void)
{
	beep();
}

struct input screen_read(bool wait)
{
	wint_t code;

	timeout(wait ? -1 : 0);
	int kind = get_wch(&code);

	if (kind == ERR)
		return (struct input){ isatty(fileno(screen.keyboard)) ? INPUT_NONE :
									 INPUT_CLOSED };
	if (kind == KEY_CODE_YES)
		return code == KEY_MOUSE ? read_mouse() : (struct input){ function_key(code) };
	if (code == INPUT_ESCAPE && skip_sequence())
		return (struct input){ INPUT_NONE };
	return (struct input){ code == 0x7f || code == '\b' ? INPUT_BACKSPACE : (int)code };
}
