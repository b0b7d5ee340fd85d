// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/options/script_options.h"

static bool set_fields(void *field, const char *value, struct error *err)
{
	return field_choice_parse(field, value, err);
}

#define FIELD(name) offsetof(struct script_settings, name)

static const struct option_spec own_specs[] = {
	{ "fields", 'F', "LIST", "the fields to print; +FIELD and -FIELD change the default ones",
	  set_fields, FIELD(listing.rows.choice) },
	{ "ns", 0, NULL, "print times to the nanosecond", option_set_flag, FIELD(nanoseconds) },
	{ "reltime", 0, NULL, "print times since the first sample", option_set_flag,
	  FIELD(relative_time) },
	{ "deltatime", 0, NULL, "print times since the previous line", option_set_flag,
	  FIELD(delta_time) },
	{ "hide-call-graph", 'G', NULL, "leave out call chains", option_set_flag,
	  FIELD(listing.rows.choice.hide_chains) },
	{ "max-stack", 0, "N", "print at most N frames of a call chain", option_set_unsigned,
	  FIELD(listing.rows.max_stack) },
	{ "inline", 0, NULL, "add frames for inlined functions", option_set_flag,
	  FIELD(listing.rows.places.inlines) },
	{ "full-source-path", 0, NULL, "print the folders in srcline", option_set_flag,
	  FIELD(listing.rows.places.full_source_path) },
	{ "show-evidence", 0, NULL, "also print software samples that stand for no time, marked",
	  option_set_flag, FIELD(listing.evidence) },
	{ "show-task-events", 0, NULL, "also print COMM, FORK and EXIT records", option_set_flag,
	  FIELD(listing.task_records) },
	{ "show-mmap-events", 0, NULL, "also print MMAP records", option_set_flag,
	  FIELD(listing.mmap_records) },
	{ "show-switch-events", 0, NULL, "also print context switches", option_set_flag,
	  FIELD(listing.switch_records) },
	{ "show-lost-events", 0, NULL, "also print LOST records", option_set_flag,
	  FIELD(listing.lost_records) },
	{ "dump-raw-trace", 'D', NULL, "dump every record and AUX packet, in the file's order",
	  option_set_flag, FIELD(dump) },
	{ "dump-unsorted-raw-trace", 0, NULL, NULL, option_set_flag, FIELD(dump) },
	{ "no-inline", 0, NULL, NULL, option_accept },
	{ 0 },
};

static const struct option_spec refused_specs[] = {
	{ "header", 0, NULL, NULL, option_refer_to_info },
	{ "header-only", 0, NULL, NULL, option_refer_to_info },
	{ "show-info", 'I', NULL, NULL, option_refer_to_info },
	OPTION_REFUSED("all-cpus", 'a'),
	OPTION_REFUSED("debug-mode", 'd'),
	OPTION_REFUSED("gen-script", 'g'),
	OPTION_REFUSED("Latency", 'L'),
	OPTION_REFUSED("list", 'l'),
	OPTION_REFUSED("script", 's'),
	OPTION_REFUSED("addr-range", 0),
	OPTION_REFUSED("addr2line", 0),
	OPTION_REFUSED("call-ret-trace", 0),
	OPTION_REFUSED("call-trace", 0),
	OPTION_REFUSED("demangle-kernel", 0),
	OPTION_REFUSED("dlarg", 0),
	OPTION_REFUSED("dlfilter", 0),
	OPTION_REFUSED("graph-function", 0),
	OPTION_REFUSED("guest-code", 0),
	OPTION_REFUSED("guestkallsyms", 0),
	OPTION_REFUSED("guestmodules", 0),
	OPTION_REFUSED("guestmount", 0),
	OPTION_REFUSED("guestvmlinux", 0),
	OPTION_REFUSED("insn-trace", 0),
	OPTION_REFUSED("list-dlfilters", 0),
	OPTION_REFUSED("max-blocks", 0),
	OPTION_REFUSED("per-event-dump", 0),
	OPTION_REFUSED("show-bpf-events", 0),
	OPTION_REFUSED("show-cgroup-events", 0),
	OPTION_REFUSED("show-kernel-path", 0),
	OPTION_REFUSED("show-namespace-events", 0),
	OPTION_REFUSED("show-on-off-events", 0),
	OPTION_REFUSED("show-round-events", 0),
	OPTION_REFUSED("show-text-poke-events", 0),
	OPTION_REFUSED("stitch-lbr", 0),
	OPTION_REFUSED("stop-bt", 0),
	OPTION_REFUSED("switch-off", 0),
	OPTION_REFUSED("switch-on", 0),
	OPTION_REFUSED("xed", 0),
	{ 0 },
};

const struct option_group script_option_groups[] = {
	{ "What to print", own_specs },
	{ "", refused_specs },
	{ "Input", input_option_specs, FIELD(input) },
	{ "Filters", filter_option_specs, FIELD(filter) },
	{ "Symbols", symbol_option_specs, FIELD(symbols) },
	{ "Output", plain_output_option_specs, FIELD(output) },
	{ 0 },
};

static bool shapes_text(const struct script_settings *settings)
{
	const struct listing_options *listing = &settings->listing;

	return listing->rows.choice.given || settings->relative_time || settings->delta_time ||
	       listing_shows_records(listing);
}

static bool selects_samples(const struct selection *selection)
{
	return selection->pids.ids.count || selection->tids.ids.count ||
	       selection->cpus.ids.count || selection->comms.words.count ||
	       selection->dsos.words.count || selection->symbols.words.count ||
	       selection->symbol_part || selection->times.list.count;
}

bool script_settings_check(const struct script_settings *settings, struct error *err)
{
	bool json = settings->output.format == FORMAT_JSON;

	if (settings->relative_time && settings->delta_time)
		return error_usage(err, "--reltime and --deltatime exclude each other");
	if (settings->dump &&
	    (json || shapes_text(settings) || selects_samples(&settings->filter.selection)))
		return error_usage(
			err, "-D dumps the whole file as text: it takes no filter, -F or --format");
	if (json && shapes_text(settings))
		return error_usage(
			err,
			"the JSON form has fixed fields: -F, --reltime, --deltatime and --show-*-events are for text");
	return true;
}
