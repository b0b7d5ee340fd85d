// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/mem/scope.h"

unsigned mem_scope_needs(const struct mem_scope *scope)
{
	unsigned needs = (scope->ops ? NEED_SOURCE : 0) | (scope->resolved_only ? NEED_CODE : 0);

	for (const struct mem_focus *focus = scope->focus; focus; focus = focus->outer)
		needs |= focus->key->needs;
	return needs;
}

static bool is_in_focus(const struct mem_focus *focus, struct mem_names *names,
			const struct mem_sample *sample)
{
	for (; focus; focus = focus->outer) {
		struct mem_label label = focus->key->label(names, sample);

		if (label.cell.text != focus->label.cell.text ||
		    label.identity != focus->label.identity)
			return false;
	}
	return true;
}

bool mem_scope_admits(const struct mem_scope *scope, struct mem_names *names,
		      const struct mem_sample *sample)
{
	const struct recording *recording = names->recording;
	union perf_mem_data_src source = { .val = sample->data_src };
	struct symbol symbol;

	if (recording->source != SOURCE_NONE &&
	    !event_has_memory_samples(&recording->events.list.items[sample->event]))
		return false;
	if (scope->ops && !(source.mem_op & scope->ops))
		return false;
	if (scope->resolved_only &&
	    !symbols_find(names->symbols, sample->code, sample->ip, &symbol))
		return false;
	return is_in_focus(scope->focus, names, sample);
}
