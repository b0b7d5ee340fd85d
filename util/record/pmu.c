// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/pmu.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

#include "util/base/cursor.h"
#include "util/base/scoped.h"
#include "util/base/suggest.h"
#include "util/record/sysfs.h"

#define DEVICES "bus/event_source/devices"

/* A core PMU lists its CPUs in "cpus", even if it has none; other drivers may have "cpumask". */
static void find_cpus(struct pmu *pmu, const struct host *host)
{
	SCOPED_FREE char *cpus = sysfs_text(DEVICES "/%s/cpus", pmu->name);
	SCOPED_FREE char *mask = sysfs_text(DEVICES "/%s/cpumask", pmu->name);
	const char *list = cpus ? cpus : mask && *mask ? mask : NULL;
	SCOPED(id_set) listed = { 0 };
	struct error ignored;

	if (list)
		id_set_parse(&listed, list, CPU_LIMIT, &ignored);
	ARRAY_FOR_EACH(cpu, &host->online_cpus.ids)
		if (!list || id_set_has(&listed, *cpu))
			id_set_add(&pmu->cpus, *cpu);
}

bool pmu_find(struct pmu *pmu, const struct host *host, const char *name)
{
	int64_t type = sysfs_number(-1, DEVICES "/%s/type", name);

	if (type < 0)
		return false;
	*pmu = (struct pmu){ .name = xstrdup(name), .type = type };
	find_cpus(pmu, host);
	return true;
}

void pmu_fini(struct pmu *pmu)
{
	free(pmu->name);
	id_set_fini(&pmu->cpus);
	*pmu = (struct pmu){ 0 };
}

void pmu_list_find(struct pmu_list *list, const struct host *host, const char *prefix)
{
	SCOPED_FREE char *path = sysfs_path(DEVICES);
	SCOPED(name_list) entries = { 0 };
	struct pmu pmu;

	name_list_read(&entries, path, prefix);
	ARRAY_FOR_EACH(name, &entries.names)
		if (pmu_find(&pmu, host, *name))
			ARRAY_PUSH(&list->pmus, pmu);
}

void pmu_list_fini(struct pmu_list *list)
{
	ARRAY_FOR_EACH(pmu, &list->pmus)
		pmu_fini(pmu);
	ARRAY_FREE(&list->pmus);
}

char *pmu_text(const struct pmu *pmu, const char *file)
{
	return sysfs_text(DEVICES "/%s/%s", pmu->name, file);
}

bool pmu_has(const struct pmu *pmu, const char *file)
{
	SCOPED_FREE char *text = pmu_text(pmu, file);

	return text != NULL;
}

int64_t pmu_number(const struct pmu *pmu, const char *file, int64_t otherwise)
{
	return sysfs_number(otherwise, DEVICES "/%s/%s", pmu->name, file);
}

struct field {
	size_t word; /* its offset in the attr */
	uint64_t mask; /* 0 if there is no such field */
};

static struct field whole_word(const char *name)
{
	static const struct {
		const char *name;
		size_t offset;
	} words[] = {
		{ "config", offsetof(struct perf_event_attr, config) },
		{ "config1", offsetof(struct perf_event_attr, config1) },
		{ "config2", offsetof(struct perf_event_attr, config2) },
		{ "period", offsetof(struct perf_event_attr, sample_period) },
		{ "freq", offsetof(struct perf_event_attr, sample_freq) },
	};

	for (size_t i = 0; i < COUNT_OF(words); i++)
		if (!strcmp(name, words[i].name))
			return (struct field){ words[i].offset, UINT64_MAX };
	return (struct field){ 0 };
}

/*
 * A format reads like "config:0-7,32-35". Words beyond config2 do not fit an attr that perf 6.1
 * reads.
 */
static struct field find_field(const struct pmu *pmu, const char *name)
{
	SCOPED_FREE char *format = sysfs_text(DEVICES "/%s/format/%s", pmu->name, name);
	SCOPED(id_set) bits = { 0 };
	char *list = format;
	struct error ignored;

	if (!format)
		return whole_word(name);
	struct field word = whole_word(strsep(&list, ":"));
	struct field field = { word.word };

	if (word.mask && list && id_set_parse(&bits, list, 64, &ignored))
		ARRAY_FOR_EACH(bit, &bits.ids)
			field.mask |= UINT64_C(1) << *bit;
	return field;
}

/* Spreads @value over the bits of the field, lowest first. False if it does not fit. */
static bool store(struct perf_event_attr *attr, struct field field, uint64_t value)
{
	__u64 *word = (__u64 *)((char *)attr + field.word);

	*word &= ~field.mask;
	for (uint64_t left = field.mask; left; left &= left - 1, value >>= 1)
		if (value & 1)
			*word |= left & -left;
	return !value;
}

static bool refuse_term(const struct pmu *pmu, const char *name, struct error *err)
{
	SCOPED_FREE char *formats = sysfs_path(DEVICES "/%s/format", pmu->name);
	SCOPED_FREE char *aliases = sysfs_path(DEVICES "/%s/events", pmu->name);
	SCOPED(name_list) known = { 0 };
	struct suggestion suggestion = { name };

	name_list_read(&known, formats, "");
	name_list_read(&known, aliases, "");
	ARRAY_FOR_EACH(candidate, &known.names)
		if (strcmp(*candidate, name) != 0)
			suggestion_offer(&suggestion, *candidate);
	error_usage(err, "the PMU %s has no event or term '%s' that can be set", pmu->name, name);
	error_remedy(err, "its terms are the files in %s", formats);
	return suggestion_remedy(&suggestion, "", err);
}

static bool parse_value(const char *text, uint64_t *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, strncmp(text, "0x", 2) ? 10 : 16);
	return isdigit((unsigned char)*text) && !*end && !errno;
}

static bool apply_field(const struct pmu *pmu, char *term, struct perf_event_attr *attr,
			struct error *err)
{
	const char *name = strsep(&term, "=");
	struct field field = find_field(pmu, name);
	uint64_t value = 1;

	if (!field.mask)
		return refuse_term(pmu, name, err);
	if (term && !parse_value(term, &value))
		return error_usage(err, "%s=%s: that is not a whole number", name, term);
	if (!store(attr, field, value))
		return error_usage(err, "%s=%" PRIu64 " is too large: on %s it has %d bits", name,
				   value, pmu->name, __builtin_popcountll(field.mask));
	if (field.word == offsetof(struct perf_event_attr, sample_period))
		attr->freq = !strcmp(name, "freq");
	return true;
}

static bool apply_fields(const struct pmu *pmu, char *terms, struct perf_event_attr *attr,
			 struct error *err)
{
	for (char *term; (term = strsep(&terms, ","));)
		if (*term && !apply_field(pmu, term, attr, err))
			return false;
	return true;
}

bool pmu_apply_terms(const struct pmu *pmu, const char *terms, struct perf_event_attr *attr,
		     struct error *err)
{
	SCOPED_FREE char *copy = xstrdup(terms);

	for (char *rest = copy, *term; (term = strsep(&rest, ","));) {
		SCOPED_FREE char *alias = sysfs_text(DEVICES "/%s/events/%s", pmu->name, term);

		if (!apply_fields(pmu, alias ? alias : term, attr, err))
			return false;
	}
	return true;
}

uint64_t pmu_field_mask(const struct pmu *pmu, const char *field)
{
	return find_field(pmu, field).mask;
}

bool pmu_field_is_set(const struct pmu *pmu, const char *field, const struct perf_event_attr *attr)
{
	struct field found = find_field(pmu, field);

	return load_u64((const uint8_t *)attr + found.word) & found.mask;
}
