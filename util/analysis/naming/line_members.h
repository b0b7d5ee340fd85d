// SPDX-License-Identifier: GPL-2.0-only
/* From typed objects to names: the byte map of a line, and the member that an access uses. */
#pragma once

#include "util/analysis/naming/access_place.h"
#include "util/analysis/naming/line_objects.h"

/* Sets the members of @data, with the holes between them. */
void line_members_list(const struct line_objects *line, struct line_data *data);

/* The name of what @access touches, or NULL. Sets the type and steps of @place. */
const char *line_members_name(const struct line_objects *line, const struct located_access *access,
			      struct access_place *place);
