// SPDX-License-Identifier: GPL-2.0-only
/*
 * tell_story spe|soft PATH writes the recording that its standard input describes. Numbers are
 * hexadecimal:
 *
 *	map START SIZE FILE_OFFSET code|data|shared|kernel BUILD_ID|- PATH
 *	store IP ADDRESS SIZE
 */
#include <stdio.h>

#include "tests/support/scenario.h"

static const char *word(char **row)
{
	return *row ? strsep(row, " \n") : "";
}

static uint64_t number(char **row)
{
	return strtoull(word(row), NULL, 16);
}

static struct build_id parse_build_id(const char *hex)
{
	struct build_id id = { 0 };

	for (; hex[0] && hex[1] && id.size < BUILD_ID_MAX; hex += 2)
		id.bytes[id.size++] = strtoul((char[]){ hex[0], hex[1], 0 }, NULL, 16);
	return id;
}

static void add_mapping(struct scenario *s, char *row)
{
	struct scenario_mapping mapping = { 0 };

	mapping.start = number(&row);
	mapping.size = number(&row);
	mapping.file_offset = number(&row);
	const char *kind = word(&row);

	mapping.kernel = !strcmp(kind, "kernel");
	mapping.executable = mapping.kernel || !strcmp(kind, "code");
	mapping.shared = !strcmp(kind, "shared");
	mapping.build_id = parse_build_id(word(&row));
	mapping.path = word(&row);
	scenario_add_mmap(s, mapping);
}

static void add_store(struct scenario *s, char *row)
{
	struct scenario_access access = { 0 };

	access.ip = number(&row);
	access.addr = number(&row);
	access.size = number(&row);
	scenario_add_store(s, access);
}

int main(int argc, char **argv)
{
	char text[8192];

	if (argc != 3)
		return 2;
	SCOPED(scenario) s = { .source = strcmp(argv[1], "spe") ? SCENARIO_SOFT : SCENARIO_SPE,
			       .path = argv[2] };

	scenario_exec(&s, .name = "app");
	for (char *row; (row = fgets(text, sizeof(text), stdin));) {
		if (!strcmp(word(&row), "map"))
			add_mapping(&s, row);
		else
			add_store(&s, row);
	}
	scenario_path(&s);
	return 0;
}
