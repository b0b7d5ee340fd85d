// SPDX-License-Identifier: GPL-2.0-only
/* Makes one plain run of records out of compressed records and the files of a directory. */
#pragma once

#include "util/perfdata/read/source.h"
#include "util/perfdata/record.h"

/* Spools @data of @records and then each member, and puts the result in the place of both. */
bool flatten_records(const struct source *source, bool swapped, const struct member_list *members,
		     struct input *records, struct span *data, struct error *err);

static inline bool record_is_compressed(const struct record *record)
{
	return record->type == RECORD_COMPRESSED || record->type == RECORD_COMPRESSED2;
}
