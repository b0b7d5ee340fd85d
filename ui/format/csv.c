// SPDX-License-Identifier: GPL-2.0-only
#include "ui/format/csv.h"

#include <inttypes.h>

#include "ui/format/escape.h"
#include "util/base/scoped.h"

static void begin_cell(struct csv *csv)
{
	if (csv->in_row)
		putc_unlocked(',', csv->out);
	csv->in_row = true;
}

static bool starts_formula(const char *text)
{
	text += strspn(text, " \"");
	return *text && strchr("=+-@", *text);
}

/* Some spreadsheets split at semicolons, so what follows one may start a cell too. */
static void put_guarded(FILE *out, const char *text)
{
	for (const char *at = text; *at; at++) {
		if ((at == text || at[-1] == ';') && starts_formula(at))
			putc_unlocked('\'', out);
		if (*at == '"')
			putc_unlocked('"', out);
		putc_unlocked(*at, out);
	}
}

void csv_text(struct csv *csv, const char *text)
{
	SCOPED(buffer) safe = { 0 };

	begin_cell(csv);
	if (!text)
		return;
	const char *quote = strpbrk(text, ",;\"") ? "\"" : "";

	escape_terminal(&safe, text);
	fputs_unlocked(quote, csv->out);
	put_guarded(csv->out, buffer_text(&safe));
	fputs_unlocked(quote, csv->out);
}

void csv_cell(struct csv *csv, struct cell cell)
{
	csv_text(csv, cell.type == CELL_TEXT ? cell.text : NULL);
	if (cell.type == CELL_COUNT)
		fprintf(csv->out, "%" PRIu64, cell.number);
	else if (cell.type == CELL_HEX)
		fprintf(csv->out, "0x%" PRIx64, cell.number);
	else if (cell.type == CELL_SHARE)
		fprintf(csv->out, "%.9g", cell.share);
	else if (cell.type == CELL_MEAN)
		fprintf(csv->out, "%.9g", cell.mean);
}

void csv_end_row(struct csv *csv)
{
	putc_unlocked('\n', csv->out);
	csv->in_row = false;
}

void csv_row(struct csv *csv, const struct cell *cells, size_t count)
{
	for (size_t i = 0; i < count; i++)
		csv_cell(csv, cells[i]);
	csv_end_row(csv);
}
