// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/document_output.h"

#include "ui/format/html.h"
#include "ui/format/notes_text.h"
#include "ui/tui/browser.h"
#include "util/base/scoped.h"

bool documents_show(struct output *output, const struct document_list *documents,
		    const struct report_origin *origin, struct error *err)
{
	if (output->format == FORMAT_BROWSER)
		return browser_run(
			&(struct browser_content){ .notes = origin->notes, .documents = documents },
			&output->bar, err);
	const struct document *first = documents->get(documents->context, 0);
	SCOPED(sheet) sheet = printer_sheet(&output->printer);

	output_begin(output);
	if (output->format == FORMAT_HTML) {
		html_begin_page(stdout, documents->titles[0]);
		html_origin(stdout, origin->file, origin->host);
		document_write_html(first, stdout);
		document_list_write_html(documents, 1, stdout);
		html_end_page(stdout, origin->notes);
	} else {
		document_draw(first, &sheet);
		notes_draw(&sheet, origin->notes, NOTE_REMARK);
		printer_flush(&output->printer, &sheet);
	}
	return true;
}

static const struct document *get_only(void *document, size_t position UNUSED)
{
	return document;
}

bool document_show(struct output *output, const char *title, struct document *document,
		   const struct report_origin *origin, struct error *err)
{
	return documents_show(output, &(struct document_list){ &title, 1, get_only, document },
			      origin, err);
}

size_t output_top(const struct output *output, size_t given, size_t usual)
{
	if (given)
		return given;
	return output->format == FORMAT_JSON || output->format == FORMAT_CSV ? SIZE_MAX : usual;
}
