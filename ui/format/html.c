// SPDX-License-Identifier: GPL-2.0-only
#include "ui/format/html.h"

#include "ui/format/escape.h"
#include "util/base/scoped.h"

#define EMBED(name, path)                                                                       \
	__asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection"); \
	extern const char(name)[] __attribute__((visibility("hidden")))

EMBED(page_style, "ui/format/page.css");
EMBED(page_script, "ui/format/page.js");

void html_text(FILE *out, const char *text)
{
	SCOPED(buffer) safe = { 0 };

	escape_terminal(&safe, text);
	for (const char *at = buffer_text(&safe); *at; at++) {
		if (strchr("&<>\"'", *at))
			fprintf(out, "&#%d;", *at);
		else
			putc_unlocked(*at, out);
	}
}

void html_element(FILE *out, const char *opening, const char *text)
{
	fprintf(out, "<%s>", opening);
	html_text(out, text);
	fprintf(out, "</%.*s>", (int)strcspn(opening, " "), opening);
}

void html_begin_page(FILE *out, const char *title)
{
	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
	      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
	      "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n",
	      out);
	html_element(out, "title", title);
	fprintf(out, "\n<style>\n%s</style>\n</head>\n<body>\n", page_style);
	html_element(out, "h1", title);
	fputs("\n<main>\n", out);
}

void html_origin(FILE *out, const char *file, const char *host)
{
	fputs("<header class=\"note\">", out);
	html_text(out, file ? basename(file) : "");
	html_text(out, host ? ", recorded on " : "");
	html_text(out, host ? host : "");
	fputs("</header>\n", out);
}

void html_end_page(FILE *out, const struct notes *notes)
{
	if (notes)
		ARRAY_FOR_EACH(note, &notes->list)
			html_element(out,
				     note->level == NOTE_WARNING ? "p class=\"warning\"" :
								   "p class=\"note\"",
				     note->text);
	fputs("\n</main>\n<footer>Made by memprof " MEMPROF_VERSION "</footer>\n", out);
	fprintf(out, "<script>\n%s</script>\n</body>\n</html>\n", page_script);
}
