// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/pareto/pareto_text.h"

#include <inttypes.h>

#include "ui/format/escape.h"
#include "util/base/scoped.h"

struct total {
	const char *label;
	uint64_t count;
	const uint64_t *whole; /* if set, the count is shown as a share of it */
};

void pareto_print_heading(const char *title, FILE *out)
{
	static const char rule[] = "=================================================";

	fprintf(out, "%s\n%-*s\n%s\n", rule, (int)sizeof(rule) - 1, title, rule);
}

static void print_totals(const struct total *totals, size_t count, FILE *out)
{
	for (const struct total *total = totals; total < totals + count; total++) {
		fprintf(out, "  %-34s: ", total->label);
		if (total->whole)
			fprintf(out, "%10.1f%%\n",
				*total->whole ? 100.0 * total->count / *total->whole : 0);
		else
			fprintf(out, "%10" PRIu64 "\n", total->count);
	}
	fputc('\n', out);
}

#define SUM(counter) counts_get(counts, COUNTER_##counter)
#define CLASS(class) counts->classes[CLASS_##class]

static void print_trace_totals(const struct access_counts *counts, FILE *out)
{
	const uint64_t misses = SUM(LLC_MISS);
	const struct total totals[] = {
		{ "Total records", SUM(SAMPLES) },
		{ "Locked Load/Store Operations", SUM(LOCKED) },
		{ "Load Operations", SUM(LOADS) },
		{ "Loads - uncacheable", CLASS(LOAD_UNCACHED) },
		{ "Loads - IO", CLASS(LOAD_IO) },
		{ "Loads - Miss", CLASS(LOAD_MISS) },
		{ "Loads - no mapping", CLASS(LOAD_NO_ADDRESS) },
		{ "Load Fill Buffer Hit", SUM(FILL_BUFFER) },
		{ "Load L1D hit", SUM(L1_HIT) },
		{ "Load L2D hit", SUM(L2_HIT) },
		{ "Load LLC hit", SUM(LLC_HIT) + SUM(LCL_HITM) },
		{ "Load Local HITM", SUM(LCL_HITM) },
		{ "Load Remote HITM", SUM(RMT_HITM) },
		{ "Load Remote HIT", SUM(RMT_HIT) },
		{ "Load Local DRAM", SUM(LCL_DRAM) },
		{ "Load Remote DRAM", SUM(RMT_DRAM) },
		{ "Load MESI State Exclusive",
		  SUM(LCL_DRAM) + SUM(RMT_DRAM) - counts->dram_shared },
		{ "Load MESI State Shared", counts->dram_shared },
		{ "Load LLC Misses", misses },
		{ "Load access blocked by data", counts->blocked_data },
		{ "Load access blocked by address", counts->blocked_address },
		{ "Load HIT Local Peer", SUM(LCL_PEER) },
		{ "Load HIT Remote Peer", SUM(RMT_PEER) },
		{ "LLC Misses to Local DRAM", SUM(LCL_DRAM), &misses },
		{ "LLC Misses to Remote DRAM", SUM(RMT_DRAM), &misses },
		{ "LLC Misses to Remote cache (HIT)", SUM(RMT_HIT), &misses },
		{ "LLC Misses to Remote cache (HITM)", SUM(RMT_HITM), &misses },
		{ "Store Operations", SUM(STORES) },
		{ "Store - uncacheable", CLASS(STORE_UNCACHED) },
		{ "Store - no mapping", CLASS(STORE_NO_ADDRESS) },
		{ "Store L1D Hit", SUM(STORE_L1_HIT) },
		{ "Store L1D Miss", SUM(STORE_L1_MISS) },
		{ "Store No available memory level", SUM(STORE_UNKNOWN) },
		{ "No Page Map Rejects", counts->unmapped },
		{ "Unable to parse data source", CLASS(NO_ACCESS) },
	};

	pareto_print_heading("            Trace Event Information", out);
	print_totals(totals, COUNT_OF(totals), out);
}

static void print_shared_totals(const struct access_counts *counts, uint64_t line_count, FILE *out)
{
	const struct total totals[] = {
		{ "Total Shared Cache Lines", line_count },
		{ "Load HITs on shared lines", SUM(LOADS) },
		{ "Fill Buffer Hits on shared lines", SUM(FILL_BUFFER) },
		{ "L1D hits on shared lines", SUM(L1_HIT) },
		{ "L2D hits on shared lines", SUM(L2_HIT) },
		{ "LLC hits on shared lines", SUM(LLC_HIT) + SUM(LCL_HITM) },
		{ "Load hits on peer cache or nodes", SUM(PEER) },
		{ "Locked Access on shared lines", SUM(LOCKED) },
		{ "Blocked Access on shared lines",
		  counts->blocked_data + counts->blocked_address },
		{ "Store HITs on shared lines", SUM(STORES) },
		{ "Store L1D hits on shared lines", SUM(STORE_L1_HIT) },
		{ "Store No available memory level", SUM(STORE_UNKNOWN) },
		{ "Total Merged records", SUM(HITM) + SUM(STORES) },
	};

	pareto_print_heading("    Global Shared Cache Line Event Information", out);
	print_totals(totals, COUNT_OF(totals), out);
}

static void print_details(const struct pareto *pareto, FILE *out)
{
	static const char *const displays[] = {
		[DISPLAY_HITM] = "Total HITMs",
		[DISPLAY_LOCAL_HITM] = "Local HITMs",
		[DISPLAY_REMOTE_HITM] = "Remote HITMs",
		[DISPLAY_PEER] = "Peer Snoop",
	};

	pareto_print_heading("                 c2c details", out);
	for (size_t i = 0; i < pareto->event_count; i++) {
		SCOPED(buffer) name = { 0 };

		escape_terminal(&name, pareto->events[i]);
		fprintf(out, "  %-34s: %s\n", i ? "" : "Events", buffer_text(&name));
	}
	fprintf(out, "  %-34s: %s\n", "Cachelines sort on",
		pareto->by_cycles ? "Cycles" : displays[pareto->display]);
	fprintf(out, "  %-34s: offset", "Cacheline data grouping");
	for (unsigned bit = 0; bit < COALESCE_KEY_COUNT; bit++)
		if (pareto->coalesce >> bit & 1)
			fprintf(out, ",%s", coalesce_key_names[bit]);
	fputc('\n', out);
}

void pareto_print_totals(const struct pareto *pareto, FILE *out)
{
	print_trace_totals(&pareto->totals, out);
	print_shared_totals(&pareto->shared, pareto->shared_line_count, out);
	print_details(pareto, out);
}
