// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "arch/arch.h"
#include "cmd/command.h"
#include "cmd/options/output_options.h"
#include "ui/format/table_json.h"
#include "util/base/scoped.h"
#include "util/record/diagnosis.h"

enum {
	STATE_COLUMN = 7,
	DETAIL_COLUMN = 19,
	SETTING_COLUMN = 28,
};

static void json_source(struct json *json, const struct source_diagnosis *source)
{
	json_break(json);
	json_begin_object(json, NULL);
	json_string(json, "name", source->recorder->name);
	json_string(json, "title", source->recorder->title);
	json_bool(json, "usable", source->usable);
	json_string(json, "reason", source->usable ? NULL : source->why.text);
	json_string(json, "remedy",
		    !source->usable && *source->why.remedy ? source->why.remedy : NULL);
	json_notes(json, &source->limits);
	json_end_object(json);
}

static void write_json(const struct diagnosis *diagnosis)
{
	const struct host *host = &diagnosis->host;
	struct json json = { stdout };

	json_begin_object(&json, NULL);
	json_u64(&json, "schema", JSON_SCHEMA);
	json_string(&json, "source", diagnosis->best ? diagnosis->best->name : NULL);
	json_bool(&json, "virtual_machine", host_is_virtual());
	json_i64(&json, "perf_event_paranoid", host->paranoid);
	json_bool(&json, "seccomp_filter", host_filters_system_calls());
	json_cell(&json, "lockable_bytes",
		  host->lockable_bytes == UINT64_MAX ? cell_text(NULL) :
						       cell_count(host->lockable_bytes));
	json_begin_array(&json, "sources");
	ARRAY_FOR_EACH(source, &diagnosis->sources)
		json_source(&json, source);
	json_end_array(&json);
	json_end_object(&json);
}

static void draw_source(struct sheet *sheet, const struct source_diagnosis *source)
{
	const struct error *why = &source->why;
	SCOPED_FREE char *remedy = xasprintf("Remedy: %s.", why->remedy);
	SCOPED_FREE char *state = source->usable ?
					  xstrdup(source->recorder->title) :
					  xasprintf("%s: %s.", source->recorder->title, why->text);

	sheet_left(sheet, STYLE_STRONG, source->recorder->name, STATE_COLUMN);
	sheet_add(sheet, source->usable ? STYLE_GOOD : STYLE_FAINT,
		  source->usable ? "usable" : "not usable");
	sheet_pad(sheet, DETAIL_COLUMN);
	sheet_wrap(sheet, STYLE_PLAIN, state);
	if (!source->usable && *why->remedy)
		sheet_paragraph(sheet, DETAIL_COLUMN, STYLE_CAUTION, remedy);
	ARRAY_FOR_EACH(note, &source->limits.list)
		sheet_paragraph(sheet, DETAIL_COLUMN, STYLE_CAUTION, note->text);
}

static void draw_setting(struct sheet *sheet, const char *name, const char *value)
{
	sheet_left(sheet, STYLE_FAINT, name, SETTING_COLUMN);
	sheet_wrap(sheet, STYLE_PLAIN, value);
}

static const char *describe_permissions(const struct host *host)
{
	if (host->may_sample_cpus)
		return "this user may sample everything";
	if (host->may_sample_kernel)
		return "own processes, in the kernel too; -a and -C need 0 or root";
	return host->paranoid > 2 ? "some kernels then allow nothing; 2 allows own processes" :
				    "own user code only; the kernel needs 1, -a and -C need 0";
}

static void draw_settings(struct sheet *sheet, const struct host *host)
{
	SCOPED_FREE char *paranoid =
		xasprintf("%d: %s", host->paranoid, describe_permissions(host));
	SCOPED_FREE char *lockable =
		xasprintf("%" PRIu64 " KiB for each CPU; ulimit -l raises it",
			  host->lockable_bytes / host->online_cpus.ids.count >> 10);

	draw_setting(sheet, "Virtual machine", host_is_virtual() ? "yes" : "not that it shows");
	draw_setting(sheet, "kernel.perf_event_paranoid", paranoid);
	draw_setting(sheet, "Seccomp filter", host_filters_system_calls() ? "yes" : "none");
	draw_setting(sheet, "mlock limit", host->lockable_bytes == UINT64_MAX ? "none" : lockable);
}

static void print_text(const struct printer *printer, const struct diagnosis *diagnosis)
{
	SCOPED(sheet) sheet = printer_sheet(printer);

	if (diagnosis->best)
		sheet_printf(&sheet, STYLE_STRONG, "memprof records with %s here.",
			     diagnosis->best->title);
	else
		sheet_add(&sheet, STYLE_BAD, "memprof cannot record here.");
	sheet_end_row(&sheet);
	sheet_end_row(&sheet);
	ARRAY_FOR_EACH(source, &diagnosis->sources)
		draw_source(&sheet, source);
	sheet_end_row(&sheet);
	draw_settings(&sheet, &diagnosis->host);
	printer_flush(printer, &sheet);
}

static bool run(struct invocation *call, struct error *err)
{
	const struct record_request request = { .instruction_sets = arch_instruction_sets };
	SCOPED(diagnosis) diagnosis = { 0 };
	SCOPED(output) output = { 0 };

	output_init(&output, call->settings);
	if (!diagnosis_make(&diagnosis, &request, arch_recorders, err))
		return false;
	output_begin(&output);
	if (output.format == FORMAT_JSON)
		write_json(&diagnosis);
	else
		print_text(&output.printer, &diagnosis);
	return true;
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "say what this machine can sample, why not more, and the remedy",
	.example = "memprof doctor",
	.groups = (const struct option_group[]){ { "Output", plain_output_option_specs }, { 0 } },
	.settings_size = sizeof(struct output_options),
	.run = run,
};
