// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/record_plan.h"

#include "ui/format/table_json.h"
#include "util/base/scoped.h"

static const char *const uses[] = {
	[EVENT_RECORDED] = "recorded",
	[EVENT_CONSUMED] = "consumed",
	[EVENT_DERIVED] = "derived",
};

static void json_event(struct json *json, const struct planned_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	json_break(json);
	json_begin_object(json, NULL);
	json_string(json, "name", event->name);
	json_string(json, "pmu", event->pmu);
	json_u64(json, "type", attr->type);
	json_hex(json, "config", attr->config);
	json_hex(json, "config1", attr->config1);
	json_hex(json, "config2", attr->config2);
	json_begin_array(json, "cpus");
	ARRAY_FOR_EACH(cpu, &event->cpus.ids)
		json_i64(json, NULL, *cpu);
	json_end_array(json);
	json_u64(json, "leader", event->leader);
	json_string(json, "use", uses[event->use]);
	json_cell(json, "frequency", attr->freq ? cell_count(attr->sample_freq) : cell_text(NULL));
	json_cell(json, "period", attr->freq ? cell_text(NULL) : cell_count(attr->sample_period));
	json_u64(json, "precise", attr->precise_ip);
	json_hex(json, "sample_type", attr->sample_type);
	json_bool(json, "user", !attr->exclude_user);
	json_bool(json, "kernel", !attr->exclude_kernel);
	json_end_object(json);
}

static void json_plan(const struct plan *plan, const struct notes *notes)
{
	struct json json = { stdout };

	json_begin_object(&json, NULL);
	json_u64(&json, "schema", JSON_SCHEMA);
	json_string(&json, "source", plan->recorder->name);
	json_notes(&json, notes);
	json_u64(&json, "data_buffer_bytes", plan->buffers.data_bytes);
	json_u64(&json, "aux_buffer_bytes", plan->buffers.aux_bytes);
	json_begin_array(&json, "events");
	ARRAY_FOR_EACH(event, &plan->events)
		json_event(&json, event);
	json_end_array(&json);
	json_end_object(&json);
}

static const struct column event_columns[] = {
	{ "name", "Event", .left_aligned = true },
	{ "type", "Type" },
	{ "config", "config" },
	{ "config1", "config1" },
	{ "config2", "config2" },
	{ "cpus", "CPUs" },
	{ "leader", "Group" },
	{ "use", "Use", .left_aligned = true },
};

static struct cell event_cell(const struct table *table, size_t row, size_t column,
			      struct arena *arena)
{
	const struct planned_event *event =
		&((const struct plan *)table->context)->events.items[row];
	SCOPED(buffer) cpus = { 0 };

	id_list_format(&cpus, event->cpus.ids.items, event->cpus.ids.count);
	const struct cell cells[COUNT_OF(event_columns)] = {
		cell_text(event->name),	       cell_count(event->attr.type),
		cell_hex(event->attr.config),  cell_hex(event->attr.config1),
		cell_hex(event->attr.config2), cell_text(arena_strdup(arena, buffer_text(&cpus))),
		cell_count(event->leader),     cell_text(uses[event->use]),
	};

	return cells[column];
}

static void print_plan(const struct plan *plan, struct output *output, const struct notes *notes)
{
	SCOPED_FREE char *title = xasprintf("Would record with %s", plan->summary);
	struct table events = {
		"events",	    NULL,	event_columns, COUNT_OF(event_columns),
		plan->events.count, event_cell, plan
	};

	output_tables(output, &(struct table_set){ title, &events, 1, notes });
}

bool record_plan_show(const struct record_job *job, struct output *output, struct notes *notes,
		      struct error *err)
{
	SCOPED(host) host = { 0 };
	SCOPED(plan) plan = { 0 };

	if (!record_job_plan(job, &host, &plan, notes, err))
		return false;
	if (output->format == FORMAT_JSON)
		json_plan(&plan, notes);
	else
		print_plan(&plan, output, notes);
	notes_fini(notes);
	return true;
}

struct tag_row {
	const struct event_tag *tag;
	const struct recorder *recorder;
	bool present;
};

static const struct column tag_columns[] = {
	{ "tag", "Tag", .left_aligned = true },
	{ "source", "Source", .left_aligned = true },
	{ "samples", "Samples", .left_aligned = true },
	{ "state", "On this machine", .left_aligned = true },
};

static struct cell tag_cell(const struct table *table, size_t row, size_t column,
			    struct arena *arena UNUSED)
{
	static const char *const types[] = { NULL, "loads", "stores", "loads and stores" };
	const struct tag_row *shown = (const struct tag_row *)table->context + row;
	const char *const texts[COUNT_OF(tag_columns)] = { shown->tag->name, shown->recorder->name,
							   types[shown->tag->types],
							   shown->present ? "available" :
									    "absent" };

	return cell_text(texts[column]);
}

bool record_plan_list_tags(const struct record_job *job, struct output *output, struct error *err)
{
	SCOPED_ARRAY ARRAY(struct tag_row) rows = { 0 };
	SCOPED(host) host = { 0 };
	struct error why;

	if (!host_probe(&host, err))
		return false;
	for (const struct recorder *const *each = job->recorders; *each; each++)
		for (const struct event_tag *tag = (*each)->tags; tag && tag->name; tag++)
			ARRAY_PUSH(&rows,
				   (struct tag_row){ tag, *each, (*each)->probe(&host, &why) });
	struct table tags = { "tags",	  NULL,	    tag_columns, COUNT_OF(tag_columns),
			      rows.count, tag_cell, rows.items };

	output_tables(output, &(struct table_set){ "Tags for -e", &tags, 1 });
	return true;
}
