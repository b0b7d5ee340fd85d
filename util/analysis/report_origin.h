// SPDX-License-Identifier: GPL-2.0-only
/* Describes a recording for the head of a report. */
#pragma once

#include "util/sample/recording.h"
#include "util/view/report_origin.h"

static inline struct report_origin report_origin_of(const struct recording *recording)
{
	return (struct report_origin){ recording->file.name, recording->file.features.hostname,
				       source_traits[recording->source].name, recording->notes };
}
