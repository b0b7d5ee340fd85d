// SPDX-License-Identifier: GPL-2.0-only
#include "util/fix/finding_patch.h"

#include <errno.h>

bool finding_patch(struct patch *patch, struct findings_source *source, size_t position,
		   struct project *project, struct error *err)
{
	enum verdict verdict = source->findings.list[position].total->verdict;

	if (verdict == VERDICT_TRUE_SHARING)
		return error_set(err, "it is true sharing, which no change of layout can help");
	if (!verdict_has_false_sharing(verdict))
		return error_set(err, "the samples do not show what the line is shared with");
	return patch_plan(patch, project, &findings_source_advice(source, position)->plan, err);
}

bool finding_patch_is_broken(const struct error *err)
{
	return err->errnum == ELIBACC;
}
