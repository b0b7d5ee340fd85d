// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/mem/names.h"

#include "util/base/scoped.h"

void mem_names_load_objects(struct mem_names *names)
{
	if (names->naming)
		return;
	names->naming = naming_new(names->symbols, names->recording);
	if (ownership_load(naming_ownership(names->naming)))
		names->allocations = naming_ownership(names->naming);
}

bool mem_names_load_cgroups(struct mem_names *names, struct error *err)
{
	const struct recording *recording = names->recording;

	return names->cgroups.by_id.count ||
	       cgroup_paths_load(&names->cgroups, &recording->file, &recording->index, err);
}

bool mem_names_find_allocation(struct mem_names *names, const struct mem_sample *sample,
			       struct allocation *found)
{
	uint32_t owner = is_kernel_address(sample->addr) ? OWNER_KERNEL : sample->owner;

	return names->allocations && ownership_find(names->allocations, owner, sample->addr,
						    sample->time_ns, sample->time_ns, found);
}

const char *mem_names_printf(struct mem_names *names, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	SCOPED_FREE char *text = xvasprintf(format, args);
	va_end(args);
	return intern_text(&names->texts, text);
}

void mem_names_fini(struct mem_names *names)
{
	if (names->naming)
		naming_free(names->naming);
	cgroup_paths_fini(&names->cgroups);
	buffer_fini(&names->scratch);
	intern_fini(&names->texts);
}
