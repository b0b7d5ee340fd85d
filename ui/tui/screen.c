// SPDX-License-Identifier: GPL-2.0-only
#include "ui/tui/screen.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <langinfo.h>
#include <locale.h>

#include "ui/format/glyph.h"
#include "ui/tui/keyboard.h"
#include "ui/tui/rescue.h"
#include "util/base/scoped.h"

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
	screen_put(&sheet, 0, (struct placement){ LINES - 1, .highlighted = true });
	refresh();
}

void screen_ring(void)
{
	beep();
}

struct input screen_read(bool wait)
{
	struct input input = keyboard_read(wait);

	if (input.key == INPUT_NONE && !isatty(fileno(screen.keyboard)))
		input.key = INPUT_CLOSED;
	return input;
}
