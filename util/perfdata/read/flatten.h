// SPDX-License-Identifier: GPL-2.0-only
/* Makes one plain run of records out of compressed records and the files of a directory. */
#pragma once

#include "util/perfdata/read/opening.h"

struct member_list {
	ARRAY(const char *) paths;
};

/* Spools file->data and then the records of each member, and puts the result in its place. */
bool flatten_records(const struct opening *opening, const struct member_list *members,
		     struct error *err);

static inline bool record_is_compressed(const struct record *record)
{
	return record->type == RECORD_COMPRESSED || record->type == RECORD_COMPRESSED2;
}
