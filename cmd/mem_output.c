// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/mem_output.h"

#include "ui/mem/mem_browser.h"
#include "ui/mem/mem_export.h"
#include "ui/mem/mem_html.h"

bool mem_view_show(struct output *output, struct mem_view *view, struct error *err)
{
	if (output->format == FORMAT_BROWSER)
		return mem_view_browse(view, &output->bar, err);
	output_begin(output);
	if (output->format == FORMAT_JSON)
		mem_view_write_json(stdout, view);
	else if (output->format == FORMAT_CSV)
		mem_view_write_csv(stdout, view);
	else
		mem_view_write_html(stdout, view);
	return true;
}
