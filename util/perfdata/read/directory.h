// SPDX-License-Identifier: GPL-2.0-only
/* The form that `perf record --threads` writes: "data", and bare records in data.0, data.1, ... */
#pragma once

#include "util/perfdata/read/flatten.h"
#include "util/perfdata/read/header.h"

/* Lists the files of bare records, in order; none for another form. Free members->paths. */
bool directory_list_members(const struct opening *opening, const struct header *header,
			    struct member_list *members, struct error *err);
