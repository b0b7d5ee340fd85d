// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/captured.h"

#include "util/base/alloc.h"

FILE *captured_start(struct captured *captured)
{
	captured_fini(captured);
	captured->file = alloc_checked(open_memstream(&captured->text, &captured->size));
	return captured->file;
}

const char *captured_text(struct captured *captured)
{
	fflush(captured->file);
	return captured->text;
}

void captured_fini(struct captured *captured)
{
	if (captured->file)
		fclose(captured->file);
	free(captured->text);
	*captured = (struct captured){ 0 };
}
