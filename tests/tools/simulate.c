// SPDX-License-Identifier: GPL-2.0-only
/* Writes a simulated recording, and prints its planted lines as JSON. See --help. */
#include <inttypes.h>

#include "cmd/options/options.h"
#include "tests/support/simulation.h"

struct settings {
	struct simulation simulation;
	struct scenario scenario;
	uint64_t chunk_bytes;
	unsigned zstd_level;
	bool call_graph, phys_data;
};

static bool set_shape(void *field, const char *value, struct error *err)
{
	static const char *const shapes[] = { "hot", "mixed", "streaming" };
	static const uint64_t lines[] = { 128, 100000, 100000000 };
	size_t shape;

	if (!option_choose(value, shapes, COUNT_OF(shapes), &shape, err))
		return false;
	*(uint64_t *)field = lines[shape];
	return true;
}

#define AT(field) offsetof(struct settings, field)

static const struct option_spec specs[] = {
	{ "samples", 0, "N", "100000", option_set_u64, AT(simulation.samples) },
	{ "cpus", 0, "N", "16, each with a thread", option_set_unsigned, AT(scenario.cpus) },
	{ "lines", 0, "N", "private lines: 100000", option_set_u64, AT(simulation.private_lines) },
	{ "shape", 0, "SHAPE", "hot, mixed or streaming: 128, 100000 or 100 million private lines",
	  set_shape, AT(simulation.private_lines) },
	{ "planted", 0, "N", "lines each of false sharing, true sharing and read-only data: 8",
	  option_set_u64, AT(simulation.planted) },
	{ "percent", 0, "N", "of the samples fall on planted lines: 10", option_set_unsigned,
	  AT(simulation.planted_percent) },
	{ "inferred", 0, NULL, "report no snoops", option_set_flag, AT(simulation.inferred) },
	{ "processes", 0, "N", "short-lived processes, with one more sample each", option_set_u64,
	  AT(simulation.processes) },
	{ "mappings", 0, "N", "more mappings", option_set_u64, AT(simulation.mappings) },
	{ "switches", 0, "N", "context switches, by which alone SPE then knows its threads",
	  option_set_u64, AT(simulation.switches) },
	{ "binary", 0, "FILE", "take code addresses from this program's functions", option_set_text,
	  AT(simulation.binary) },
	{ "hostile", 0, NULL, "put escapes, markup and bad UTF-8 in names", option_set_flag,
	  AT(simulation.hostile_names) },
	{ "seed", 0, "N", "0", option_set_u64, AT(simulation.seed) },
	{ "call-graph", 'g', NULL, "add call chains (not SPE)", option_set_flag, AT(call_graph) },
	{ "phys-data", 'p', NULL, "add physical addresses and page sizes", option_set_flag,
	  AT(phys_data) },
	{ "cpuid", 0, "TEXT", "for SPE, the MIDR", option_set_text, AT(scenario.cpuid) },
	{ "nodes", 0, "LIST", "such as '0:0-7 8:8-15'", option_set_text, AT(scenario.nodes) },
	{ "spe-version", 0, "N", "of the metadata: 1", option_set_unsigned,
	  AT(scenario.spe.version) },
	{ "per-thread", 0, NULL, "SPE without times or CPUs", option_set_flag,
	  AT(scenario.spe.per_thread) },
	{ "chunk", 0, "BYTES", "of an AUXTRACE payload: 262144", option_set_u64, AT(chunk_bytes) },
	{ "pipe", 0, NULL, "pipe form", option_set_flag, AT(scenario.pipe_form) },
	{ "zstd", 0, "LEVEL", "compress the records", option_set_unsigned, AT(zstd_level) },
	{ 0 },
};

static const struct option_group groups[] = {
	{ "Usage: simulate pebs|spe|ibs|power|soft FILE|- [OPTIONS]", specs },
	{ 0 },
};

static bool complete_scenario(struct settings *settings, const struct parsed_options *parsed,
			      struct error *err)
{
	static const char *const sources[] = {
		[SCENARIO_PEBS] = "pebs",   [SCENARIO_SPE] = "spe",   [SCENARIO_IBS] = "ibs",
		[SCENARIO_POWER] = "power", [SCENARIO_SOFT] = "soft",
	};
	struct scenario *s = &settings->scenario;
	size_t source;

	if (parsed->operand_count != 2 || !s->cpus || settings->chunk_bytes % 8)
		return error_usage(err, "give a source, a file, a CPU and chunks of whole words");
	if (!option_choose(parsed->operands[0], sources, COUNT_OF(sources), &source, err))
		return false;
	s->source = source;
	s->path = parsed->operands[1];
	s->zstd_level = settings->zstd_level;
	s->spe.chunk_bytes = settings->chunk_bytes;
	s->spe.no_context = settings->simulation.switches;
	if (settings->call_graph)
		s->more_fields |= PERF_SAMPLE_CALLCHAIN;
	if (settings->phys_data)
		s->more_fields |= PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE;
	return true;
}

static void print_truth(const struct simulation *simulation)
{
	static const char *const kinds[] = { "false-sharing", "true-sharing", "read-only" };

	printf("{\"samples\": %" PRIu64 ", \"lines\": {",
	       simulation->samples + simulation->processes);
	for (uint64_t i = 0; i < PLANTED_KINDS * simulation->planted; i++)
		printf("%s\"%#" PRIx64 "\": \"%s\"", i ? ", " : "", simulation_planted_address(i),
		       kinds[i % PLANTED_KINDS]);
	puts("}}");
}

int main(int argc, char **argv)
{
	struct settings settings = {
		.simulation = { .samples = 100000,
				.private_lines = 100000,
				.planted = 8,
				.planted_percent = 10 },
		.scenario.cpus = 16,
	};
	struct parsed_options parsed;
	struct error err;

	if (!options_parse(groups, OPTIONS_ANYWHERE, &settings, argc, argv, &parsed, &err) ||
	    (!parsed.wants_help && !complete_scenario(&settings, &parsed, &err))) {
		fprintf(stderr, "simulate: %s\n", err.text);
		return 2;
	}
	if (parsed.wants_help) {
		options_print_help(groups, stdout);
		return 0;
	}
	simulation_run(&settings.simulation, &settings.scenario);
	if (strcmp(scenario_path(&settings.scenario), "-") != 0)
		print_truth(&settings.simulation);
	scenario_fini(&settings.scenario);
	return 0;
}
