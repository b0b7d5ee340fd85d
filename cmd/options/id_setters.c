// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/options/id_setters.h"

#include "util/base/id_set.h"
#include "util/base/scoped.h"
#include "util/base/word_list.h"
#include "util/perfdata/limits.h"

enum {
	PID_LIMIT = (1 << 22) + 1 /* above the kernel's largest pid_max */
};

static bool add_ids(struct id_set *set, const char *value, int32_t limit, struct error *err)
{
	SCOPED(word_list) list = { 0 };

	if (!word_list_parse(&list, value, err))
		return false;
	ARRAY_FOR_EACH(word, &list.words)
		if (!id_set_parse(set, *word, limit, err))
			return false;
	return true;
}

/* Spaces separate too, as in the output of pidof and pgrep. */
bool option_add_tasks(void *field, const char *value, struct error *err)
{
	SCOPED_FREE char *list = xstrdup(value);

	for (char *space = list; !strstr(list, "file://") && (space = strpbrk(space, " \t\n"));)
		*space = ',';
	return add_ids(field, list, PID_LIMIT, err);
}

bool option_add_cpus(void *field, const char *value, struct error *err)
{
	return add_ids(field, value, CPU_LIMIT, err);
}
