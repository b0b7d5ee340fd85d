// SPDX-License-Identifier: GPL-2.0-only
#include "ui/diff/diff_table.h"

enum field {
	FIELD_CHANGE,
	FIELD_DATA,
	FIELD_MEMBERS,
	FIELD_FUNCTION,
	FIELD_SRCLINE,
	FIELD_BEFORE,
	FIELD_AFTER = FIELD_BEFORE + 4,
	FIELD_ADVICE = FIELD_AFTER + 4,
	FIELD_KEY,
};

static const struct column columns[] = {
	[FIELD_CHANGE] = { "change", "Change", .left_aligned = true },
	[FIELD_DATA] = { "data", "Data", .left_aligned = true },
	[FIELD_MEMBERS] = { "members", "Members", .left_aligned = true },
	[FIELD_FUNCTION] = { "function", "Function", .left_aligned = true },
	[FIELD_SRCLINE] = { "srcline", "Source", .left_aligned = true },
	[FIELD_BEFORE] = { "before_verdict", "Verdict", "Before", .left_aligned = true },
	{ "before_share", "Share", "Before" },
	{ "before_samples", "Samples", "Before" },
	{ "before_lines", "Lines", "Before" },
	[FIELD_AFTER] = { "after_verdict", "Verdict", "After", .left_aligned = true },
	{ "after_share", "Share", "After" },
	{ "after_samples", "Samples", "After" },
	{ "after_lines", "Lines", "After" },
	[FIELD_ADVICE] = { "advice", "Fix", .left_aligned = true },
	[FIELD_KEY] = { "key", "Key", .left_aligned = true },
};

static struct cell side_cell(const struct finding *side, size_t column)
{
	if (!side)
		return cell_text(NULL);
	const struct cell cells[] = { cell_text(verdict_name(side->total->verdict)),
				      cell_share(side->total->share),
				      cell_count(side->total->samples),
				      cell_count(side->line_count) };

	return cells[column];
}

static struct cell words_cell(struct entry_words words, size_t column)
{
	const char *texts[] = { [FIELD_DATA] = words.data,
				[FIELD_MEMBERS] = words.members,
				[FIELD_FUNCTION] = words.function,
				[FIELD_SRCLINE] = words.srcline,
				[FIELD_ADVICE] = words.advice };

	return cell_text(texts[column]);
}

static struct cell diff_cell(const struct table *table, size_t row, size_t column,
			     struct arena *arena)
{
	struct diff_names *names = (struct diff_names *)table->context;
	const struct diff_entry *entry = &names->diff->entries[row];

	if (column == FIELD_CHANGE)
		return cell_text(change_name(entry->change));
	if (column == FIELD_KEY)
		return cell_text(diff_entry_key(entry));
	if (column < FIELD_BEFORE || column == FIELD_ADVICE)
		return words_cell(diff_entry_words(names, row, arena), column);
	if (column < FIELD_AFTER)
		return side_cell(entry->before, column - FIELD_BEFORE);
	return side_cell(entry->after, column - FIELD_AFTER);
}

struct table diff_table(struct diff_names *names)
{
	return (struct table){
		"findings", "Findings", columns, COUNT_OF(columns), names->diff->entry_count,
		diff_cell,  names
	};
}
