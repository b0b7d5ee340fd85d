// SPDX-License-Identifier: GPL-2.0-only
#include "ui/diff/diff_words.h"

#include "ui/c2c/uses.h"
#include "ui/c2c/words.h"
#include "util/base/buffer.h"
#include "util/base/scoped.h"

enum {
	MAX_MEMBERS = 4
};

static const char *list_members(struct line_uses uses, struct arena *arena)
{
	SCOPED(buffer) list = { 0 };
	const char *last = "";

	for (size_t i = 0; i < uses.count; i++) {
		const char *name = uses.rows[i].access->data;

		if (!name)
			name = arena_printf(arena, "bytes %s", uses.rows[i].bytes);
		if (strcmp(name, last) != 0)
			buffer_printf(&list, "%s%s", list.size ? ", " : "", last = name);
	}
	return list.size ? arena_strdup(arena, buffer_text(&list)) : NULL;
}

struct entry_words diff_entry_words(struct diff_names *names, size_t entry, struct arena *arena)
{
	const struct diff_entry *both = &names->diff->entries[entry];
	bool remains = both->after;
	struct line_names *side = remains ? &names->after : &names->before;
	size_t line = (remains ? both->after : both->before)->lines[0];
	struct line_detail detail = { 0 };

	side->findings->queries->detail(side->findings->context, line, arena, &detail);
	struct line_uses busiest = line_uses_of(&detail, 1, arena);

	return (struct entry_words){
		.data = line_names_data(side, line),
		.members = list_members(line_uses_of(&detail, MAX_MEMBERS, arena), arena),
		.function = busiest.count ? busiest.rows->function : NULL,
		.srcline = busiest.count ? busiest.rows->srcline : NULL,
		.advice = remains ? detail.advice : NULL,
	};
}

static const char *describe_recording(const struct findings *findings, struct arena *arena)
{
	uint64_t samples = counts_get(&findings->summary, COUNTER_SAMPLES);

	return arena_printf(arena, "%s (%s)", findings->file,
			    words_count(arena, samples, "sample"));
}

const char *diff_overview(const struct diff *diff, struct arena *arena)
{
	size_t counts[CHANGE_COUNT] = { 0 };
	SCOPED(buffer) tally = { 0 };

	for (size_t i = 0; i < diff->entry_count; i++)
		counts[diff->entries[i].change]++;
	for (enum change change = 0; change < CHANGE_COUNT; change++)
		if (counts[change])
			buffer_printf(&tally, "%s%zu %s", tally.size ? ", " : "", counts[change],
				      change_name(change));
	return arena_printf(arena, "%s -> %s: %s", describe_recording(diff->before, arena),
			    describe_recording(diff->after, arena),
			    tally.size ? buffer_text(&tally) : "no contention in either");
}

void diff_names_fini(struct diff_names *names)
{
	line_names_fini(&names->before);
	line_names_fini(&names->after);
}
