// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/findings/excerpt.h"

#include "util/base/buffer.h"
#include "util/base/scoped.h"
#include "util/symbol/store/source_file.h"

enum {
	LINES_AROUND = 10,
	MAX_FRAMES = 32,
	MAX_COLUMNS = 400,
	TAB_WIDTH = 8,
};

static struct source_frame frame_of(struct symbols *symbols, const struct access_site *site,
				    const struct line_access *access)
{
	struct source_frame frames[MAX_FRAMES] = { 0 };
	const char *srcline = access->srcline;

	if (access->own.path)
		return (struct source_frame){ .path = access->own.path, .line = access->own.line };
	size_t count = symbols_frames(symbols, site->code, site->ip, frames, MAX_FRAMES);

	for (size_t i = 0; srcline && i < count; i++) {
		if (!frames[i].path)
			continue;
		SCOPED_FREE char *text =
			xasprintf("%s:%u", basename(frames[i].path), frames[i].line);

		if (!strcmp(text, basename(srcline)))
			return frames[i];
	}
	return frames[0];
}

static const char *without_tabs(const char *line, struct arena *arena)
{
	SCOPED(buffer) text = { 0 };

	for (; *line && text.size < MAX_COLUMNS; line++) {
		if (*line == '\t')
			buffer_printf(&text, "%*s", (int)(TAB_WIDTH - text.size % TAB_WIDTH), "");
		else if (*line != '\r' || line[1])
			buffer_add_u8(&text, *line);
	}
	return arena_strdup(arena, buffer_text(&text));
}

static size_t cut_rows(char *text, unsigned line, struct excerpt_row *rows, struct arena *arena)
{
	size_t count = 0;

	for (uint64_t number = 1; text && number <= (uint64_t)line + LINES_AROUND; number++) {
		const char *row = strsep(&text, "\n");

		if (number + LINES_AROUND >= line)
			rows[count++] = (struct excerpt_row){ number, without_tabs(row, arena), 0,
							      number == line };
	}
	return count && rows[count - 1].position >= line ? count : 0;
}

struct excerpt excerpt_source(struct symbols *symbols, const struct line_use *use,
			      const struct line_detail *detail, size_t access, struct arena *arena)
{
	const struct access_site *site = &use->sites[access];
	struct source_frame frame = frame_of(symbols, site, &detail->accesses[access]);
	struct excerpt_row *rows = ARENA_NEW(arena, struct excerpt_row, 2 * LINES_AROUND + 1);
	SCOPED(source_file) file = { 0 };

	if (!frame.path)
		return (struct excerpt){ "This code has no source lines. Build it with -g." };
	source_file_init(&file, symbols,
			 site->own_code && detail->accesses[access].own.path ? site->own_code :
									       site->code,
			 frame.path);
	size_t count = cut_rows(file.text, frame.line, rows, arena);

	if (!count)
		return (struct excerpt){ arena_printf(arena, "%s %s.", frame.path,
						      file.text ? "has changed since the build" :
								  file.problem) };
	for (size_t i = 0; i < detail->access_count; i++) {
		const struct line_access *other = &detail->accesses[i];
		struct source_frame at = frame_of(symbols, &use->sites[i], other);

		if (at.path && !strcmp(at.path, frame.path) && at.line - rows->position < count)
			rows[at.line - rows->position].samples += other->loads + other->stores;
	}
	return (struct excerpt){ arena_printf(arena, "%s%s", frame.path,
					      file.is_newer ? " (newer than the binary)" : ""),
				 rows, count };
}
