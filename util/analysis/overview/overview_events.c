// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/overview/overview_parts.h"
#include "util/base/scoped.h"

/* By bit of sample_type, as perf names them. */
static const char *const field_names[] = {
	"IP",
	"TID",
	"TIME",
	"ADDR",
	"READ",
	"CALLCHAIN",
	"ID",
	"CPU",
	"PERIOD",
	"STREAM_ID",
	"RAW",
	"BRANCH_STACK",
	"REGS_USER",
	"STACK_USER",
	"WEIGHT",
	"DATA_SRC",
	"IDENTIFIER",
	"TRANSACTION",
	"REGS_INTR",
	"PHYS_ADDR",
	"AUX",
	"CGROUP",
	"DATA_PAGE_SIZE",
	"CODE_PAGE_SIZE",
	"WEIGHT_STRUCT",
};

static const char *field_list(struct arena *arena, uint64_t sample_type)
{
	SCOPED(buffer) text = { 0 };

	for (unsigned bit = 0; bit < COUNT_OF(field_names); bit++)
		if (sample_type >> bit & 1)
			buffer_printf(&text, "%s%s", text.size ? "|" : "", field_names[bit]);
	return arena_strdup(arena, buffer_text(&text));
}

static struct cell period_of(const struct perf_event_attr *attr)
{
	return cell_known_count(attr->freq ? 0 : attr->sample_period);
}

static struct cell frequency_of(const struct perf_event_attr *attr)
{
	return cell_known_count(attr->freq ? attr->sample_freq : 0);
}

static void add_attrs(struct overview *overview, const struct recording *recording,
		      const struct census *census)
{
	static const struct column columns[] = {
		{ "name" },   { "samples" }, { "period" },  { "frequency" }, { "type" },
		{ "config" }, { "config1" }, { "config2" }, { "precise" },   { "fields" },
	};

	overview_begin(overview, "events", NULL, columns, COUNT_OF(columns));
	ARRAY_FOR_EACH(event, &recording->events.list) {
		const struct perf_event_attr *attr = &event->attr;
		const struct cell cells[COUNT_OF(columns)] = {
			cell_text(event->name),
			cell_count(census->samples[event - recording->events.list.items]),
			period_of(attr),
			frequency_of(attr),
			cell_count(attr->type),
			cell_hex(attr->config),
			cell_hex(attr->config1),
			cell_hex(attr->config2),
			cell_count(attr->precise_ip),
			cell_text(field_list(&overview->arena, attr->sample_type)),
		};

		overview_add_row(overview, cells);
	}
}

/* Names can be long, so for people each event is a section and not a row. */
static void add_summary(struct overview *overview, const struct event *event, uint64_t samples)
{
	const struct perf_event_attr *attr = &event->attr;
	struct arena *arena = &overview->arena;

	overview_begin(overview, NULL, arena_printf(arena, "Event %s", event->name), NULL, 0);
	overview_add(overview, NULL, "samples", cell_count(samples));
	overview_add(overview, NULL, "period", period_of(attr));
	overview_add(overview, NULL, "frequency (Hz)", frequency_of(attr));
	overview_add(
		overview, NULL, "encoding",
		cell_text(arena_printf(arena, "type %u, config %#llx, config1 %#llx, precise %u",
				       attr->type, (unsigned long long)attr->config,
				       (unsigned long long)attr->config1, attr->precise_ip)));
	overview_add(overview, NULL, "fields", cell_text(field_list(arena, attr->sample_type)));
}

void overview_add_events(struct overview *overview, const struct recording *recording,
			 const struct census *census)
{
	add_attrs(overview, recording, census);
	for (size_t i = 0; i < recording->events.list.count; i++)
		add_summary(overview, &recording->events.list.items[i], census->samples[i]);
}
