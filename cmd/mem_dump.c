// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/mem_dump.h"

#include <errno.h>
#include <inttypes.h>

#include "util/base/scoped.h"
#include "util/sample/scan.h"

struct dump {
	struct mem_names *names;
	const struct mem_scope *scope;
	const struct mem_options *options;
	const char *separator;
	const struct mem_key *page_size;
	struct buffer text;
};

static void dump_fini(struct dump *dump)
{
	buffer_fini(&dump->text);
}

/* The kernel's image is recorded with the name of a symbol after its own. */
static const char *object_path(struct symbols *symbols, const struct mapping *code)
{
	if (!code)
		return "???";
	return code->backing->path[0] == '[' ? symbols_module(symbols, code) : code->backing->path;
}

static void add_place(struct dump *dump, const struct mem_sample *sample)
{
	struct symbols *symbols = dump->names->symbols;
	struct symbol symbol;
	bool named = symbols_find(symbols, sample->code, sample->ip, &symbol);
	/* The place comes last, so a space in it splits nothing. */
	const char *separator = dump->options->style.separator ? dump->separator : "\n";

	stdio_add_field(&dump->text, object_path(symbols, sample->code), separator);
	buffer_add_u8(&dump->text, ':');
	stdio_add_field(&dump->text, named ? symbol.name : "???", separator);
	buffer_add_u8(&dump->text, '\n');
}

static void add_sample(struct dump *dump, const struct mem_sample *sample)
{
	const char *gap = dump->separator;

	buffer_printf(&dump->text, "%d%s%d%s0x%" PRIx64 "%s0x%" PRIx64 "%s", sample->pid, gap,
		      sample->tid, gap, sample->ip, gap, sample->addr, gap);
	if (dump->options->phys_data)
		buffer_printf(&dump->text, "0x%016" PRIx64 "%s", sample->phys_addr, gap);
	if (dump->options->page_size)
		buffer_printf(&dump->text, "%s%s",
			      dump->page_size->label(dump->names, sample).cell.text, gap);
	buffer_printf(&dump->text, "%" PRIu32 "%s0x%" PRIx64 "%s", sample->weight, gap,
		      sample->data_src, gap);
	add_place(dump, sample);
}

static bool consume(void *context, unsigned worker UNUSED, const struct mem_sample *samples,
		    size_t count, struct error *err)
{
	struct dump *dump = context;

	dump->text.size = 0;
	for (const struct mem_sample *sample = samples; sample < samples + count; sample++)
		if (sample->role == ROLE_MEASURED &&
		    recording_counts_event(dump->names->recording, sample->event) &&
		    mem_scope_admits(dump->scope, dump->names, sample))
			add_sample(dump, sample);
	return fputs(buffer_text(&dump->text), stdout) >= 0 ||
	       error_system(err, errno, "cannot write the output");
}

bool mem_dump(struct mem_names *names, const struct mem_scope *scope,
	      const struct mem_options *options, struct error *err)
{
	const char *separator = options->style.separator;
	SCOPED(dump) dump = { names, scope, options, separator ? separator : " ",
			      mem_key_named("data_page_size") };
	struct scan scan = { .stage = "Printing", .consume = consume, .context = &dump };

	if (!options->style.quiet)
		printf("# PID, TID, IP, ADDR, %s%sLOCAL WEIGHT, DSRC, SYMBOL\n",
		       options->phys_data ? "PHYS ADDR, " : "",
		       options->page_size ? "DATA PAGE SIZE, " : "");
	return scan_ordered(names->recording, &scan, err);
}
