// SPDX-License-Identifier: GPL-2.0-only
#include "ui/export/report_stacks.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>

#include "ui/c2c/queries.h"
#include "ui/c2c/words.h"
#include "ui/format/cell.h"
#include "util/base/scoped.h"

enum mem_stack_column {
	COLUMN_OVERHEAD,
	COLUMN_SAMPLES,
	COLUMN_SYMBOL,
	COLUMN_SRCLINE,
	COLUMN_DSO,
	COLUMN_FIRST_LABEL,
};

static void weigh_by_period(struct stack_profile *profile)
{
	profile->weight_name = "period";
	profile->weight_unit = "count";
}

static void add_access(struct stack_profile *profile, const struct findings *findings, size_t line,
		       const struct line_detail *detail, size_t position)
{
	SCOPED(arena) arena = { 0 };
	const struct line_access *access = &detail->accesses[position];
	const struct line_summary *summary = &findings->lines[line];
	const struct finding *finding = findings_of_line(findings, line);
	const char *address = arena_printf(&arena, "%#" PRIx64, summary->address);
	const struct stack_frame frames[] = {
		{ words_function(&arena, access), access->srcline, access->module,
		  access->build_id },
		{ access->symbol, NULL, access->module, access->build_id },
	};
	const struct stack_label labels[] = {
		{ "data",
		  access->data ?
			  access->data :
			  arena_printf(&arena, "%#" PRIx64, summary->address + access->offset),
		  LABEL_INNERMOST },
		{ "cacheline", address },
		{ "verdict", verdict_name(summary->verdict) },
		{ "key", finding ? finding->key : NULL },
	};

	if (access->ticks != access->loads + access->stores)
		weigh_by_period(profile);
	stack_profile_add(profile,
			  &(struct stack_sample){ frames, access->inlined && access->symbol ? 2 : 1,
						  labels, COUNT_OF(labels),
						  access->loads + access->stores, access->ticks,
						  access->ticks },
			  findings_callers(findings, line, position, &arena));
}

void findings_as_stacks(struct stack_profile *profile, const struct findings *findings, size_t top)
{
	profile->duration_ns = findings->duration_ns;
	profile->notes = findings->notes;
	for (size_t line = 0; line < MIN(top, findings->line_count); line++) {
		SCOPED(arena) arena = { 0 };
		struct line_detail detail = { 0 };

		findings->queries->detail(findings->context, line, &arena, &detail);
		for (size_t i = 0; i < detail.access_count; i++)
			add_access(profile, findings, line, &detail, i);
	}
}

static const char *text_of(struct cell cell, struct arena *arena)
{
	return cell.type == CELL_UNKNOWN ? NULL : cell_format(cell, arena);
}

static void add_row(struct stack_profile *profile, const struct mem_view *view, size_t position,
		    size_t row)
{
	SCOPED(arena) arena = { 0 };
	const struct mem_section *section = &view->sections[position];
	const struct table *table = &section->table;
	struct cell *cells = ARENA_NEW(&arena, struct cell, table->column_count);
	struct stack_label *labels = ARENA_NEW(&arena, struct stack_label, table->column_count);
	size_t count = 0;

	section->read_row(table, row, false, cells, &arena);
	labels[count++] =
		(struct stack_label){ "event", table->title,
				      view->section_count > 1 ? LABEL_OUTERMOST : LABEL_ONLY };
	for (size_t i = COLUMN_FIRST_LABEL; i < table->column_count; i++) {
		const char *text = text_of(cells[i], &arena);

		labels[count++] =
			(struct stack_label){ table->columns[i].key, text ? text : "[unknown]",
					      LABEL_INNERMOST };
	}
	struct stack_frame frame = { text_of(cells[COLUMN_SYMBOL], &arena),
				     text_of(cells[COLUMN_SRCLINE], &arena),
				     text_of(cells[COLUMN_DSO], &arena) };
	uint64_t samples = cells[COLUMN_SAMPLES].number;
	uint64_t weight = llround(cells[COLUMN_OVERHEAD].share * section->base_weight);

	/* Code without a symbol is named by its offset, which other binaries have too. */
	if (frame.function && frame.module && !strncmp(frame.function, "0x", 2))
		frame.function = arena_printf(&arena, "%s[%s]", frame.function, frame.module);
	stack_profile_add(profile,
			  &(struct stack_sample){ &frame, 1, labels, count, samples, weight,
						  view->by_ticks ? MAX(weight, samples) : samples },
			  view->callers ? view->callers(view, position, row, &arena) : NULL);
}

void mem_view_as_stacks(struct stack_profile *profile, const struct mem_view *view)
{
	profile->notes = view->notes;
	for (size_t i = 0; i < view->section_count; i++) {
		const struct mem_section *section = &view->sections[i];

		assert(section->table.column_count >= COLUMN_FIRST_LABEL &&
		       !strcmp(section->table.columns[COLUMN_DSO].key, "dso"));
		if (section->latency.samples && !view->by_period) {
			profile->weight_name = "latency";
			profile->weight_unit = "cycles";
		} else if (!profile->weight_name && section->total_weight != section->samples) {
			weigh_by_period(profile);
		}
		for (size_t row = 0; row < section->table.row_count; row++)
			add_row(profile, view, i, row);
	}
}
