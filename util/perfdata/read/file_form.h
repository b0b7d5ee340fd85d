// SPDX-License-Identifier: GPL-2.0-only
/* The seekable form of a recording, whose header points at its attrs, data and features. */
#pragma once

#include "util/perfdata/read/header.h"
#include "util/perfdata/read/perfdata.h"

/* From file->meta, fills the events, the span of the data and those of the features. */
bool file_form_load(struct perfdata *file, const struct header *header, struct notes *notes,
		    struct error *err);
