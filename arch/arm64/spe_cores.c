// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arm64/spe_cores.h"

#include <inttypes.h>

#include "util/base/scoped.h"
#include "util/perfdata/extensions/extension.h"

enum {
	VERSION_1_SIZE = 16,
	VERSION_2_HEADER_WORDS = 4,
	CPU_BLOCK_MIN_WORDS = 4
};

static void set_midr(struct spe_cores *cores, uint64_t cpu, uint64_t midr)
{
	if (cpu >= CPU_LIMIT)
		return;
	while (cores->midr_of_cpu.count <= cpu)
		ARRAY_PUSH(&cores->midr_of_cpu, 0);
	cores->midr_of_cpu.items[cpu] = midr;
}

static bool load_version_2(struct spe_cores *cores, struct cursor in, struct error *err)
{
	uint64_t version = cursor_u64(&in), header_words = cursor_u64(&in);

	cores->pmu_type = cursor_u64(&in);
	uint64_t cpus = cursor_u64(&in);

	cursor_take(&in, header_words - VERSION_2_HEADER_WORDS, sizeof(uint64_t));
	if (version > 2)
		return error_set(err,
				 "the SPE metadata has version %" PRIu64 "; memprof reads 1 and 2",
				 version);
	uint64_t block_words = cpus ? in.left / sizeof(uint64_t) / cpus : CPU_BLOCK_MIN_WORDS;

	if (in.overran || block_words < CPU_BLOCK_MIN_WORDS)
		return error_set(err, "the SPE metadata is damaged: it is too short for its CPUs");
	while (cpus--) {
		struct cursor block = cursor_take(&in, block_words, sizeof(uint64_t));

		cursor_u64(&block);
		uint64_t cpu = cursor_u64(&block);

		cursor_u64(&block);
		set_midr(cores, cpu, cursor_u64(&block));
	}
	return true;
}

/* We write version 1, for older perf, and keep each CPU's MIDR in a section of our own. */
static void load_own_section(struct spe_cores *cores, const struct aux_setup *setup)
{
	SCOPED(buffer) body = { 0 };

	if (!extension_read(setup->machine->file, EXTENSION_MIDR, MIDR_VERSION, &body,
			    setup->notes))
		return;
	struct cursor in = cursor_of(body.bytes, body.size, setup->machine->file->swapped);

	for (uint32_t left = cursor_u32(&in); left && in.left; left--) {
		uint32_t cpu = cursor_u32(&in);

		set_midr(cores, cpu, cursor_u64(&in));
	}
}

static void warn_if_unknown(uint64_t midr, struct notes *notes)
{
	if (!midr)
		notes_warn(
			notes,
			"The recording does not give one MIDR for its cores, so SPE data sources are not decoded; name the core with --midr.");
	else if (!spe_family_of(midr))
		notes_warn(
			notes,
			"The SPE data sources of the core with MIDR %#" PRIx64
			" are unknown, so its peer snoops are not seen; if it numbers them as Neoverse does, add --midr 0x410fd0c0.",
			midr);
}

static void choose_default_midr(struct spe_cores *cores, const struct aux_setup *setup)
{
	const char *cpuid = setup->machine->file->features.cpuid;
	uint64_t first = 0;
	bool alike = true;

	ARRAY_FOR_EACH(midr, &cores->midr_of_cpu) {
		if (!*midr)
			continue;
		warn_if_unknown(*midr, setup->notes);
		first = first ? first : *midr;
		alike &= spe_family_of(*midr) == spe_family_of(first);
	}
	if (!first) {
		first = cpuid ? strtoull(cpuid, NULL, 16) : 0;
		warn_if_unknown(first, setup->notes);
	}
	cores->default_midr = alike ? first : 0;
}

bool spe_cores_load(struct spe_cores *cores, const struct aux_setup *setup, struct error *err)
{
	struct cursor in = setup->info;

	if (in.left == VERSION_1_SIZE) {
		cores->pmu_type = cursor_u64(&in);
		load_own_section(cores, setup);
	} else if (!load_version_2(cores, in, err)) {
		return false;
	}
	if (!setup->midr) {
		choose_default_midr(cores, setup);
		return true;
	}
	cores->midr_of_cpu.count = 0;
	cores->default_midr = setup->midr;
	warn_if_unknown(setup->midr, setup->notes);
	return true;
}

const struct spe_family *spe_cores_family(const struct spe_cores *cores, int32_t cpu)
{
	bool listed =
		cpu >= 0 && (size_t)cpu < cores->midr_of_cpu.count && cores->midr_of_cpu.items[cpu];

	return spe_family_of(listed ? cores->midr_of_cpu.items[cpu] : cores->default_midr);
}

void spe_cores_fini(struct spe_cores *cores)
{
	ARRAY_FREE(&cores->midr_of_cpu);
}
