// SPDX-License-Identifier: GPL-2.0-only
/* The findings as JSON; Documentation/output.md is the schema. Memory does not grow with them. */
#pragma once

#include "ui/format/json.h"
#include "util/view/findings.h"

/* Members that cost another pass over the recording. */
struct json_extras {
	bool callers, latency;
};

/* One element of "lines". */
void json_line(struct json *json, const char *key, const struct findings *findings, size_t line,
	       struct json_extras extras);

/* The whole report, with the first @top lines. */
void findings_write_json(FILE *out, const struct findings *findings, size_t top,
			 struct json_extras extras);
