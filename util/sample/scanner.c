// SPDX-License-Identifier: GPL-2.0-only
#include "util/sample/scanner.h"

#include <inttypes.h>

struct scanner *scanners_get(struct scanners *scanners, unsigned worker)
{
	const struct recording *recording = scanners->recording;
	struct scanner *scanner = scanners->of_worker[worker];

	if (scanner)
		return scanner;
	scanner = xcalloc(1, sizeof(*scanner));
	scanner->scan = scanners->scan;
	scanner->worker = worker;
	sample_parser_init(&scanner->parser, &recording->file.events);
	scanner->parser.presumes = recording->presumes;
	scanner->reader.recording = recording;
	scanner->reader.parser = &scanner->parser;
	scanner->locator.timeline = recording->machine.timeline;
	return scanners->of_worker[worker] = scanner;
}

bool scanner_deliver(struct scanner *scanner, size_t count, struct error *err)
{
	const struct sample_filter *filter = &scanner->reader.recording->filter;
	const struct scan *scan = scanner->scan;

	if (scan->preselect)
		count = scan->preselect(scan->context, scanner->batch, count);
	locator_apply(&scanner->locator, scanner->batch, count);
	if (filter->apply && count)
		count = filter->apply(filter->context, scanner->worker, scanner->batch, count);
	return !count || scan->consume(scan->context, scanner->worker, scanner->batch, count, err);
}

static void warn_of_damage(const struct scanners *scanners)
{
	const struct recording *recording = scanners->recording;
	struct aux_counts aux = { 0 };
	uint64_t unusable = 0;

	for (int worker = 0; worker < WORKERS_MAX; worker++) {
		const struct scanner *scanner = scanners->of_worker[worker];

		if (!scanner)
			continue;
		unusable += scanner->parser.unusable;
		aux.records += scanner->reader.aux_counts.records;
		aux.damaged += scanner->reader.aux_counts.damaged;
	}
	if (unusable)
		notes_warn(recording->notes,
			   "%" PRIu64
			   " samples are damaged or of no known event, and are left out.",
			   unusable);
	if (aux.damaged)
		notes_warn(recording->notes,
			   "The %s trace is damaged in %" PRIu64
			   " place%s; the records there are left out.",
			   recording->decoder->name, aux.damaged, aux.damaged == 1 ? "" : "s");
	if (recording->trace && recording->decoder->conclude)
		recording->decoder->conclude(recording->trace, &aux, recording->notes);
}

bool scanners_conclude(struct scanners *scanners, struct error *err)
{
	if (!perfdata_check_unchanged(&scanners->recording->file, err))
		return false;
	if (!scanners->recording->scanned)
		warn_of_damage(scanners);
	scanners->recording->scanned = true;
	return true;
}

void scanners_fini(struct scanners *scanners)
{
	for (int worker = 0; worker < WORKERS_MAX; worker++) {
		struct scanner *scanner = scanners->of_worker[worker];

		if (!scanner)
			continue;
		part_reader_fini(&scanner->reader);
		sample_parser_fini(&scanner->parser);
		free(scanner);
	}
}
