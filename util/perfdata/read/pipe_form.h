// SPDX-License-Identifier: GPL-2.0-only
/* The form that needs no seeking: attrs and features are records among the others. */
#pragma once

#include "util/perfdata/read/opening.h"

/* From file->data, which it decompresses if need be, fills the events and the feature sections. */
bool pipe_form_load(const struct opening *opening, struct error *err);

/* Supplies the sections that a file lacks from the same kind of records, at @span of file->meta. */
bool pipe_form_supply_features(struct perfdata *file, struct span span, struct error *err);
