// SPDX-License-Identifier: GPL-2.0-only
#include "util/fix/patch.h"

#include <assert.h>
#include <ctype.h>

#include "util/base/scoped.h"

enum {
	CONTEXT_LINES = 3
};

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The start of a line as a diff sees it, for which a byte-order mark is text. */
static uint32_t raw_line_start(const struct source_text *file, uint32_t offset)
{
	const char *newline = memrchr(file->bytes, '\n', offset);

	return newline ? newline + 1 - file->bytes : 0;
}

uint32_t source_line_start(const struct source_text *file, uint32_t offset)
{
	uint32_t start = raw_line_start(file, offset), mark = strlen(BYTE_ORDER_MARK);

	return !start && !strncmp(file->bytes, BYTE_ORDER_MARK, mark) ? mark : start;
}

uint32_t source_next_line(const struct source_text *file, uint32_t offset)
{
	const char *newline = memchr(file->bytes + offset, '\n', file->size - offset);

	return newline ? (uint32_t)(newline + 1 - file->bytes) : file->size;
}

uint32_t node_indentation(const struct syntax_node *node)
{
	return strspn(node->file->bytes + source_line_start(node->file, node->start), " \t");
}

bool node_starts_line(const struct syntax_node *node)
{
	return source_line_start(node->file, node->start) + node_indentation(node) == node->start;
}

/* Goes by the first indented line that follows an opening brace. */
static void add_indentation_step(struct buffer *out, const struct source_text *file)
{
	for (const char *at = file->bytes; (at = strchr(at, '{')); at++) {
		const char *line = at + 1 + (at[1] == '\r');
		size_t width = *line == '\n' ? strspn(line + 1, " \t") : 0;

		if (width && !isspace((unsigned char)line[1 + width])) {
			buffer_add(out, line + 1, width);
			return;
		}
	}
	buffer_add_text(out, "\t");
}

static void adapt_format(struct buffer *out, const char *format, const struct source_text *file,
			 uint32_t offset)
{
	uint32_t end = source_next_line(file, offset);

	if (end && file->bytes[end - 1] != '\n')
		end = raw_line_start(file, end);
	bool has_returns = end > 1 && file->bytes[end - 2] == '\r';

	for (const char *at = format; *at; at++) {
		if (*at == '\t')
			add_indentation_step(out, file);
		else if (*at == '\n')
			buffer_add_text(out, has_returns ? "\r\n" : "\n");
		else
			buffer_add_u8(out, *at);
	}
}

static int compare_edits(const void *left, const void *right)
{
	const struct source_edit *a = left, *b = right;

	if (a->file != b->file)
		return strcmp(a->file->path, b->file->path);
	if (a->start != b->start)
		return COMPARE(a->start, b->start);
	if (a->end != b->end)
		return COMPARE(a->end, b->end);
	return a->rank != b->rank ? COMPARE(a->rank, b->rank) : strcmp(a->text, b->text);
}

static bool has_edit(const struct patch *patch, const struct source_edit *edit)
{
	ARRAY_FOR_EACH(known, &patch->edits)
		if (!compare_edits(known, edit))
			return true;
	return false;
}

static void add_edit(struct patch *patch, struct source_edit edit)
{
	if (has_edit(patch, &edit))
		return;
	edit.text = xstrdup(edit.text);
	ARRAY_PUSH(&patch->edits, edit);
}

void patch_edit(struct patch *patch, const struct source_text *file, uint32_t start, uint32_t end,
		unsigned rank, const char *format, ...)
{
	SCOPED(buffer) adapted = { 0 };
	va_list args;

	assert(start <= end && end <= file->size);
	adapt_format(&adapted, format, file, start);
	va_start(args, format);
	SCOPED_FREE char *text = xvasprintf(buffer_text(&adapted), args);

	va_end(args);
	add_edit(patch, (struct source_edit){ file, start, end, rank, text });
}

static bool overlap(const struct source_edit *a, const struct source_edit *b)
{
	return a != b && a->file == b->file && a->start < b->end && b->start < a->end;
}

static bool overlaps_any(const struct patch *patch, const struct source_edit *edit)
{
	ARRAY_FOR_EACH(known, &patch->edits)
		if (overlap(known, edit))
			return true;
	return false;
}

static bool replans(const struct patch *patch, const struct source_edit *edit)
{
	ARRAY_FOR_EACH(node, &patch->replanned)
		if ((*node)->file == edit->file && (*node)->start < edit->start &&
		    edit->end < (*node)->end)
			return true;
	return false;
}

bool patch_is_consistent(const struct patch *patch)
{
	ARRAY_FOR_EACH(edit, &patch->edits)
		if (overlaps_any(patch, edit))
			return false;
	return true;
}

bool patch_merge(struct patch *patch, const struct patch *other)
{
	/* Each plan was replayed alone, so two different ones for a declaration prove nothing. */
	ARRAY_FOR_EACH(edit, &other->edits)
		if (!has_edit(patch, edit) && (overlaps_any(patch, edit) || replans(patch, edit)))
			return false;
	ARRAY_FOR_EACH(edit, &other->edits)
		add_edit(patch, *edit);
	ARRAY_FOR_EACH(node, &other->replanned)
		ARRAY_PUSH(&patch->replanned, *node);
	return true;
}

/* Whole lines of a file, and the text that takes their place. */
struct line_change {
	uint32_t start, end;
	struct buffer text;
};

struct line_changes {
	ARRAY(struct line_change) list;
};

static void line_changes_fini(struct line_changes *changes)
{
	ARRAY_FOR_EACH(change, &changes->list)
		buffer_fini(&change->text);
	ARRAY_FREE(&changes->list);
}

/* Takes the edits from @edit on that touch the same lines. Returns the first that it left. */
static const struct source_edit *take_lines(const struct source_edit *edit,
					    const struct source_edit *end,
					    struct line_change *change)
{
	const struct source_text *file = edit->file;
	struct buffer *text = &change->text;
	uint32_t done = change->start = change->end = raw_line_start(file, edit->start);

	do {
		assert(edit->start >= done);
		buffer_add(text, file->bytes + done, edit->start - done);
		buffer_add_text(text, edit->text);
		done = edit->end;
		bool is_between_lines = done == raw_line_start(file, done) &&
					(!text->size || text->bytes[text->size - 1] == '\n');

		change->end = is_between_lines ? done : source_next_line(file, done);
	} while (++edit < end && raw_line_start(file, edit->start) <= change->end);
	buffer_add(text, file->bytes + done, change->end - done);
	return edit;
}

/* Returns how many lines there were. */
static long add_lines(struct buffer *out, char sign, const void *bytes, size_t size)
{
	long count = 0;

	for (const char *at = bytes; size; count++) {
		const char *newline = memchr(at, '\n', size);
		size_t length = newline ? (size_t)(newline + 1 - at) : size;

		buffer_add_u8(out, sign);
		buffer_add(out, at, length);
		buffer_add_text(out, newline ? "" : "\n\\ No newline at end of file\n");
		at += length;
		size -= length;
	}
	return count;
}

static uint32_t lines_later(const struct source_text *file, uint32_t offset, int count)
{
	while (count--)
		offset = source_next_line(file, offset);
	return offset;
}

/* @shift is how many lines the earlier hunks added. Returns that with this one's. */
static long write_hunk(struct buffer *out, const struct source_text *file,
		       const struct line_change *first, const struct line_change *end, long shift)
{
	SCOPED(buffer) body = { 0 };
	uint32_t done = first->start;
	long line = 1, kept = 0, removed = 0, added = 0;

	for (int i = 0; done && i < CONTEXT_LINES; i++)
		done = raw_line_start(file, done - 1);
	for (uint32_t at = 0; at < done; at++)
		line += file->bytes[at] == '\n';
	for (const struct line_change *change = first; change < end; done = change++->end) {
		kept += add_lines(&body, ' ', file->bytes + done, change->start - done);
		removed += add_lines(&body, '-', file->bytes + change->start,
				     change->end - change->start);
		added += add_lines(&body, '+', change->text.bytes, change->text.size);
	}
	kept += add_lines(&body, ' ', file->bytes + done,
			  lines_later(file, done, CONTEXT_LINES) - done);
	buffer_printf(out, "@@ -%ld,%ld +%ld,%ld @@\n", line, kept + removed, line + shift,
		      kept + added);
	buffer_add(out, body.bytes, body.size);
	return shift + added - removed;
}

/* patch(1) and git read a name in quotes as a C string. */
static void write_name(struct buffer *out, const char *mark, char side, const char *path)
{
	SCOPED(buffer) name = { 0 };

	for (const unsigned char *at = (const unsigned char *)path; *at; at++)
		buffer_printf(&name, iscntrl(*at) || *at == '"' || *at == '\\' ? "\\%03o" : "%c",
			      *at);
	const char *quote = strpbrk(buffer_text(&name), " \\") ? "\"" : "";

	buffer_printf(out, "%s %s%c/%s%s\n", mark, quote, side, buffer_text(&name), quote);
}

static void write_file(struct buffer *out, const struct source_edit *edit,
		       const struct source_edit *end)
{
	const struct source_text *file = edit->file;
	SCOPED(line_changes) changes = { 0 };
	long shift = 0;

	while (edit < end) {
		ARRAY_PUSH(&changes.list, (struct line_change){ 0 });
		edit = take_lines(edit, end, ARRAY_LAST(&changes.list));
	}
	write_name(out, "---", 'a', file->path);
	write_name(out, "+++", 'b', file->path);
	const struct line_change *first = changes.list.items;

	ARRAY_FOR_EACH(change, &changes.list) {
		if (change != ARRAY_LAST(&changes.list) &&
		    change[1].start <= lines_later(file, change->end, 2 * CONTEXT_LINES))
			continue;
		shift = write_hunk(out, file, first, change + 1, shift);
		first = change + 1;
	}
}

void patch_write(struct patch *patch, struct buffer *out)
{
	const struct source_edit *first = patch->edits.items;

	ARRAY_SORT(&patch->edits, compare_edits);
	ARRAY_FOR_EACH(edit, &patch->edits) {
		if (edit == ARRAY_LAST(&patch->edits) || edit[1].file != edit->file) {
			write_file(out, first, edit + 1);
			first = edit + 1;
		}
	}
}

void patch_fini(struct patch *patch)
{
	ARRAY_FOR_EACH(edit, &patch->edits)
		free(edit->text);
	ARRAY_FREE(&patch->edits);
	ARRAY_FREE(&patch->replanned);
	notes_fini(&patch->notes);
}
