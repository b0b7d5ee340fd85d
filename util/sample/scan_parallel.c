// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/scoped.h"
#include "util/sample/scanner.h"

static bool scan_part(void *context, unsigned worker, size_t part, struct error *err)
{
	struct scanner *scanner = scanners_get(context, worker);
	size_t count;

	scanner->parser.sieve = scanner->scan->sieve;
	if (!part_reader_start(&scanner->reader, part, err))
		return false;
	do {
		if (!part_reader_next(&scanner->reader, scanner->batch, &count, err) ||
		    !scanner_deliver(scanner, count, err))
			return false;
	} while (count);
	return true;
}

bool scan_parallel(struct recording *recording, const struct scan *scan, struct error *err)
{
	SCOPED(scanners) scanners = { .recording = recording, .scan = scan };

	/* Only time order tells which samples come first. */
	if (recording->itrace.skip)
		return scan_ordered(recording, scan, err);
	return workers_run(&recording->workers, scan->stage, recording_part_count(recording),
			   scan_part, &scanners, err) &&
	       scanners_conclude(&scanners, err);
}
