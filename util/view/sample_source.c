// SPDX-License-Identifier: GPL-2.0-only
#include "util/view/sample_source.h"

#include <stddef.h>

static const struct {
	const char *name, *title;
	bool measures_time, snoops_own_cache;
} sources[SOURCE_COUNT] = {
	[SOURCE_NONE] = { NULL, "an unknown source" },
	[SOURCE_SPE] = { "spe", "Arm SPE" },
	[SOURCE_PEBS] = { "pebs", "Intel PEBS" },
	[SOURCE_IBS] = { "ibs", "AMD IBS", .snoops_own_cache = true },
	[SOURCE_POWER] = { "power", "POWER" },
	[SOURCE_PT] = { "pt", "Intel PT" },
	[SOURCE_SOFT] = { "soft", "the software sampler", .measures_time = true },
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

bool sample_source_measures_time(enum sample_source source)
{
	return sources[source].measures_time;
}

bool sample_source_snoops_own_cache(enum sample_source source)
{
	return sources[source].snoops_own_cache;
}
