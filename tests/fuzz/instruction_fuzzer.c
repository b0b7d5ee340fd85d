// SPDX-License-Identifier: GPL-2.0-only
/* Every instruction set decodes and prints the same bytes. */
#include "arch/arch.h"
#include "tests/fuzz/fuzz.h"
#include "util/code/instruction.h"

static void decode_all(const struct instruction_set *set, const uint8_t *bytes, size_t size)
{
	struct instruction instruction;
	char text[48];

	for (size_t at = 0; at < size; at += instruction.length) {
		uint64_t ip = size & 1 ? at : -size + at;

		if (set->format && set->format(bytes + at, size - at, ip, text, sizeof(text)))
			assert(strlen(text) < sizeof(text));
		if (!set->decode(bytes + at, size - at, ip, &instruction))
			return;
		assert(instruction.length && instruction.length <= size - at);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	for (const struct instruction_set *const *set = arch_instruction_sets; *set; set++)
		decode_all(*set, bytes, size);
	return 0;
}
