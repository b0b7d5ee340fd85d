// SPDX-License-Identifier: GPL-2.0-only
#include "util/view/sample_source.h"

#include <stddef.h>

static const struct {
	const char *name, *title;
} sources[SOURCE_COUNT] = {
	[SOURCE_NONE] = { NULL, "an unknown source" },
	[SOURCE_SPE] = { "spe", "Arm SPE" },
	[SOURCE_PEBS] = { "pebs", "Intel PEBS" },
	[SOURCE_IBS] = { "ibs", "AMD IBS" },
	[SOURCE_POWER] = { "power", "POWER" },
	[SOURCE_PT] = { "pt", "Intel PT" },
	[SOURCE_SOFT] = { "soft", "the software sampler" },
	[SOURCE_OTHER] = { "other", "an unknown source" },
};

const char *sample_source_name(enum sample_source source)
{
	return sources[source].name;
}

const char *sample_source_title(enum sample_source source)
{
	return sources[source].title;
}
