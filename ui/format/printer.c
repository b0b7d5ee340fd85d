// SPDX-License-Identifier: GPL-2.0-only
#include "ui/format/printer.h"

#include <langinfo.h>
#include <locale.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "ui/format/glyph.h"

enum {
	NARROWEST = 60
};

static bool locale_is_utf8(void)
{
	locale_t users = newlocale(LC_CTYPE_MASK, "", NULL);
	bool utf8 = users && !strcmp(nl_langinfo_l(CODESET, users), "UTF-8");

	if (users)
		freelocale(users);
	return utf8;
}

static void set_style(const struct printer *printer, enum style style)
{
	struct appearance look = style_appearance(style);

	fprintf(printer->out, "\033[0%s%s", look.bold ? ";1" : "", look.reverse ? ";7" : "");
	if (printer->colours > 8 && look.shade)
		fprintf(printer->out, ";38;5;%d", look.shade);
	else if (look.colour)
		fprintf(printer->out, ";3%d", look.colour);
	putc('m', printer->out);
}

static void print_row(const struct printer *printer, const char *text)
{
	char style = STYLE_PLAIN;

	for (struct glyph glyph; *text; text += glyph.size) {
		glyph = glyph_at(text);
		if (sheet_is_style(*text)) {
			if (printer->colours && style != *text)
				set_style(printer, style = *text);
		} else if (!printer->unicode && glyph_stand_in(glyph.code)) {
			putc_unlocked(glyph_stand_in(glyph.code), printer->out);
		} else {
			fwrite_unlocked(text, 1, glyph.size, printer->out);
		}
	}
	if (style != STYLE_PLAIN)
		set_style(printer, STYLE_PLAIN);
	putc_unlocked('\n', printer->out);
}

bool terminal_is_capable(int fd)
{
	const char *name = getenv("TERM");

	return isatty(fd) && name && *name && strcmp(name, "dumb") != 0;
}

struct printer printer_for_stdout(void)
{
	struct printer printer = { stdout };
	const char *name = getenv("TERM");
	struct winsize size;

	if (!name || !terminal_is_capable(STDOUT_FILENO))
		return printer;
	if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &size))
		printer.columns = size.ws_col;
	if (style_colour_wanted())
		printer.colours = strstr(name, "256") ? 256 : 8;
	printer.unicode = locale_is_utf8();
	return printer;
}

struct sheet printer_sheet(const struct printer *printer)
{
	unsigned width = printer->columns ? MAX(printer->columns, NARROWEST) : PRINTER_WIDTH;

	return (struct sheet){ .width = MIN(width, PRINTER_WIDTH) };
}

void printer_flush(const struct printer *printer, struct sheet *sheet)
{
	for (size_t row = 0; row < sheet->rows.count; row++)
		print_row(printer, sheet_row_text(sheet, row));
	sheet_clear(sheet);
}
