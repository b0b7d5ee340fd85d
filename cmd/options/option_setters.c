// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/options/options.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>

#include "util/base/buffer.h"
#include "util/base/scoped.h"
#include "util/base/suggest.h"

bool option_set_flag(void *field, const char *value UNUSED, struct error *err UNUSED)
{
	*(bool *)field = true;
	return true;
}

bool option_count_flag(void *field, const char *value UNUSED, struct error *err UNUSED)
{
	++*(unsigned *)field;
	return true;
}

bool option_set_text(void *field, const char *value, struct error *err UNUSED)
{
	*(const char **)field = value ? value : "";
	return true;
}

bool option_set_u64(void *field, const char *value, struct error *err)
{
	char *end;

	errno = 0;
	*(uint64_t *)field = strtoull(value, &end, strncmp(value, "0x", 2) ? 10 : 16);
	if (!isdigit((unsigned char)*value) || *end)
		return error_set(err, "'%s' is not a whole number", value);
	return !errno || error_set(err, "%s is too large", value);
}

bool option_set_unsigned(void *field, const char *value, struct error *err)
{
	uint64_t number;

	if (!option_set_u64(&number, value, err))
		return false;
	*(unsigned *)field = number;
	return number <= UINT_MAX || error_set(err, "%s is too large", value);
}

bool option_set_top(void *field, const char *value, struct error *err)
{
	uint64_t count = SIZE_MAX;

	if (strcmp(value, "all") != 0 && (!option_set_u64(&count, value, err) || !count))
		return error_set(err, "'%s' is neither a number above 0 nor 'all'", value);
	*(size_t *)field = MIN(count, SIZE_MAX);
	return true;
}

bool option_refuse(void *field UNUSED, const char *value UNUSED, struct error *err)
{
	return error_set(err, "memprof does not have this option of perf's");
}

bool option_refer_to_info(void *field, const char *value, struct error *err)
{
	option_refuse(field, value, err);
	return error_remedy(err, "'memprof info' shows a recording's header and counts");
}

bool option_accept(void *field UNUSED, const char *value UNUSED, struct error *err UNUSED)
{
	return true;
}

bool option_choose(const char *value, const char *const *words, size_t count, size_t *chosen,
		   struct error *err)
{
	struct suggestion suggestion = { value };
	SCOPED(buffer) valid = { 0 };

	for (*chosen = 0; *chosen < count; ++*chosen) {
		const char *word = words[*chosen];

		if (!word)
			continue;
		if (!strcmp(word, value))
			return true;
		suggestion_offer(&suggestion, word);
		buffer_printf(&valid, "%s%s", valid.size ? ", " : "", word);
	}
	error_set(err, "'%s' is not one of %s", value, buffer_text(&valid));
	return suggestion_remedy(&suggestion, "", err);
}
