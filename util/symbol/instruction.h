// SPDX-License-Identifier: GPL-2.0-only
/* What one machine instruction does to memory. arch/ has the implementations. All thread-safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	INSTRUCTION_MAX_SIZE = 16,
	NO_REGISTER = -1,
};

/* The address is base + index * scale + displacement. Registers have their DWARF numbers. */
struct memory_operand {
	uint32_t size; /* bytes, or 0 if that varies */
	bool reads, writes, atomic;
	bool thread_local; /* relative to the thread pointer */
	int base, index; /* NO_REGISTER if absent; an address relative to the IP is made absolute */
	uint32_t scale;
	int64_t displacement;
};

struct instruction {
	uint32_t length;
	bool has_operand; /* exactly one access to memory that @operand describes */
	struct memory_operand operand;
};

struct instruction_set {
	uint16_t elf_machine;
	/* False if the bytes are no instruction. */
	bool (*decode)(const uint8_t *bytes, size_t size, uint64_t ip, struct instruction *out);
	/* Writes assembly text. NULL where we have no disassembler. */
	bool (*format)(const uint8_t *bytes, size_t size, uint64_t ip, char *text, size_t room);
};
