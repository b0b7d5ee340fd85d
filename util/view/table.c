// SPDX-License-Identifier: GPL-2.0-only
#include "util/view/table.h"

#include <string.h>

bool table_has_groups(const struct table *table)
{
	for (size_t i = 0; i < table->column_count; i++)
		if (table->columns[i].group)
			return true;
	return false;
}

size_t table_group_end(const struct table *table, size_t first)
{
	const char *group = table->columns[first].group;
	size_t end = first + 1;

	while (group && end < table->column_count && table->columns[end].group &&
	       !strcmp(table->columns[end].group, group))
		end++;
	return end;
}
