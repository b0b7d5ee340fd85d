// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/options/heap_options.h"

#include "util/record/heap/heap_plan.h"
#include "util/record/heap/slab_plan.h"

const struct option_spec heap_option_specs[] = {
	{ "heap", 0, NULL, "track malloc, new and mmap, to name where each block was allocated",
	  option_set_flag, offsetof(struct heap_options, heap) },
	{ "kmem", 0, NULL, "trace the kernel's slab allocations too (needs root)", option_set_flag,
	  offsetof(struct heap_options, kmem) },
	{ NULL },
};

static bool add_to_plan(const void *settings, struct plan *plan, struct error *err)
{
	const struct heap_options *options = settings;

	return (!options->heap || heap_plan_add(plan, err)) &&
	       (!options->kmem || slab_plan_add(plan, err));
}

struct record_addon heap_options_addon(const struct heap_options *options)
{
	return (struct record_addon){ add_to_plan, options };
}
