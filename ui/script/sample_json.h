// SPDX-License-Identifier: GPL-2.0-only
/* A sample as one line of JSON. */
#pragma once

#include "ui/format/json.h"
#include "util/view/sample_row.h"

void json_sample(struct json *json, const struct sample_row *row);
