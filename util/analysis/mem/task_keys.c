// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/mem/task_keys.h"

#include <ctype.h>
#include <inttypes.h>

#include "util/analysis/mem/locality.h"
#include "util/base/clock.h"
#include "util/base/scoped.h"

static const char *comm_or_id(struct mem_names *names, const char *comm, int32_t tid)
{
	return comm ? comm : mem_names_printf(names, ":%d", tid);
}

static struct mem_label label_task(struct mem_names *names, int32_t tid, const char *comm)
{
	return mem_label_text(names,
			      mem_names_printf(names, "%d:%s", tid, comm_or_id(names, comm, tid)));
}

struct mem_label label_thread(struct mem_names *names, const struct mem_sample *sample)
{
	return label_task(names, sample->tid, sample->comm);
}

/* By the main thread's last name before any exec, so that a process is one row. */
struct mem_label label_process(struct mem_names *names, const struct mem_sample *sample)
{
	const struct timeline *timeline = names->recording->machine.timeline;
	const struct task *leader = timeline_task(timeline, sample->pid,
						  timeline_owner(timeline, sample->owner)->from_ns);

	while (leader && leader->until_ns != TIME_UNKNOWN) {
		const struct task *next = timeline_task(timeline, sample->pid, leader->until_ns);

		if (!next || next == leader || next->owner != leader->owner)
			break;
		leader = next;
	}
	return label_task(names, sample->pid, leader ? leader->comm : NULL);
}

struct mem_label label_comm(struct mem_names *names, const struct mem_sample *sample)
{
	return mem_label_text(names, comm_or_id(names, sample->comm, sample->tid));
}

struct mem_label label_comm_without_digits(struct mem_names *names, const struct mem_sample *sample)
{
	const char *comm = comm_or_id(names, sample->comm, sample->tid);
	SCOPED(buffer) text = { 0 };

	for (const char *next = comm; *next; next++)
		if (!isdigit((unsigned char)*next))
			buffer_add_u8(&text, *next);
		else if (!isdigit((unsigned char)next[1]))
			buffer_add_text(&text, "<N>");
	return mem_label_text(names, buffer_text(&text));
}

struct mem_label label_cgroup(struct mem_names *names, const struct mem_sample *sample)
{
	struct sample_record fields;

	if (!recording_parse_sample(names->recording, sample, &fields) || !fields.cgroup)
		return mem_label_unknown(names, "N/A");
	const char *path = cgroup_paths_find(&names->cgroups, fields.cgroup);

	return mem_label_text(names,
			      path ? path : mem_names_printf(names, "id %" PRIu64, fields.cgroup));
}

static struct mem_label label_id(struct mem_names *names, int32_t id)
{
	if (id < 0)
		return mem_label_unknown(names, "-001");
	if (!names->perf_style)
		return (struct mem_label){ cell_count(id) };
	return mem_label_text(names, mem_names_printf(names, "%03d", id));
}

struct mem_label label_cpu(struct mem_names *names, const struct mem_sample *sample)
{
	return label_id(names, sample->cpu);
}

struct mem_label label_socket(struct mem_names *names, const struct mem_sample *sample)
{
	const struct features *features = &names->recording->file.features;
	bool known = sample->cpu >= 0 && (size_t)sample->cpu < features->socket_of_cpu.count;

	return label_id(names, known ? features->socket_of_cpu.items[sample->cpu] : -1);
}

static struct mem_label label_node(struct mem_names *names, int32_t node)
{
	return node < 0 ? mem_label_unknown(names, "N/A") : (struct mem_label){ cell_count(node) };
}

struct mem_label label_cpu_node(struct mem_names *names, const struct mem_sample *sample)
{
	return label_node(names, machine_cpu_node(&names->recording->machine, sample->cpu));
}

struct mem_label label_data_node(struct mem_names *names, const struct mem_sample *sample)
{
	return label_node(names, locality_data_node(&names->recording->machine, sample));
}

struct cell present_time(struct mem_names *names, const struct mem_value *value,
			 struct arena *arena)
{
	uint64_t seconds = value->number / NS_PER_SECOND, rest_ns = value->number % NS_PER_SECOND;

	if (value->number == TIME_UNKNOWN)
		return mem_label_unknown(names, "N/A").cell;
	if (names->nanoseconds)
		return cell_text(arena_printf(arena, "%" PRIu64 ".%09" PRIu64, seconds, rest_ns));
	return cell_text(arena_printf(arena, "%" PRIu64 ".%06" PRIu64, seconds, rest_ns / 1000));
}
