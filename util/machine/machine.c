// SPDX-License-Identifier: GPL-2.0-only
#include "util/machine/machine.h"

#include <inttypes.h>

#include "util/machine/side_band.h"
#include "util/machine/timeline_build.h"
#include "util/perfdata/extensions/overhead.h"

static void warn_of_loss(const struct loss *loss, struct notes *notes)
{
	if (loss->lost_records || loss->lost_samples)
		notes_warn(
			notes,
			"%" PRIu64
			" records were lost while recording; record with a larger buffer (-m) or fewer samples (-c, -F).",
			MAX(loss->lost_records, loss->lost_samples));
	if (loss->throttles)
		notes_warn(notes,
			   "The kernel throttled sampling %" PRIu64
			   " times; record with fewer samples (-c, -F).",
			   loss->throttles);
	if (loss->aux_truncated || loss->aux_partial)
		notes_warn(notes,
			   "The AUX trace was truncated where its buffer was full (gaps: %" PRIu64
			   "); record with a larger buffer (-m) or a longer period (-c).",
			   MAX(loss->aux_truncated, loss->aux_partial));
	if (loss->aux_collisions)
		notes_warn(
			notes,
			"Collisions dropped samples from the AUX trace (stretches affected: %" PRIu64
			"); record with a longer period (-c).",
			loss->aux_collisions);
}

static uint32_t line_size_of(const struct features *features)
{
	uint32_t size = features->line_size;

	if (size >= 16 && size <= LINE_SIZE_MAX && !(size & (size - 1)))
		return size;
	return features->arch && !strncmp(features->arch, "ppc64", 5) ? 128 : 64;
}

static void learn_nodes(struct machine *machine)
{
	ARRAY_FOR_EACH(node, &machine->file->features.nodes) {
		ARRAY_FOR_EACH(cpu, &node->cpus.ids) {
			while (machine->node_of_cpu.count <= (size_t)*cpu)
				ARRAY_PUSH(&machine->node_of_cpu, -1);
			machine->node_of_cpu.items[*cpu] = node->node;
		}
	}
}

void machine_init(struct machine *machine, const struct perfdata *file, const struct index *index,
		  struct notes *notes)
{
	*machine = (struct machine){ .file = file,
				     .timeline = timeline_new(&file->features),
				     .line_size = line_size_of(&file->features) };
	uint64_t unusable = side_band_replay(machine, &index->side_band);

	ARRAY_FOR_EACH(change, &machine->switches.list)
		timeline_mention(machine->timeline, (struct task_id){ change->pid, change->tid });
	timeline_seal(machine->timeline);
	switches_sort(&machine->switches);
	learn_nodes(machine);
	/* Our recorder's account is fuller: it names CPUs, and has losses that no record tells. */
	if (!overhead_add_notes(file, notes))
		warn_of_loss(&machine->loss, notes);
	if (unusable)
		notes_warn(notes,
			   "%" PRIu64 " records about tasks and mappings are damaged and left out.",
			   unusable);
}

int32_t machine_cpu_node(const struct machine *machine, int32_t cpu)
{
	return cpu >= 0 && (size_t)cpu < machine->node_of_cpu.count ?
		       machine->node_of_cpu.items[cpu] :
		       -1;
}

static int compare_to_range(const void *key, const void *item)
{
	const struct memory_range *range = item;
	uint64_t addr = *(const uint64_t *)key;

	return addr < range->start ? -1 : addr >= range->end;
}

int32_t machine_memory_node(const struct machine *machine, uint64_t phys_addr)
{
	const struct features *features = &machine->file->features;

	if (!phys_addr || !features->memory.count)
		return -1;
	const struct memory_range *range =
		bsearch(&phys_addr, features->memory.items, features->memory.count, sizeof(*range),
			compare_to_range);

	return range ? range->node : -1;
}

void machine_fini(struct machine *machine)
{
	timeline_free(machine->timeline);
	switches_fini(&machine->switches);
	ARRAY_FREE(&machine->node_of_cpu);
	*machine = (struct machine){ 0 };
}
