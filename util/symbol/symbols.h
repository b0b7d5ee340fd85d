// SPDX-License-Identifier: GPL-2.0-only
/*
 * Names for a recording's addresses. Binaries are opened on first use. One thread at a time.
 * Strings live until symbols_free(). A NULL mapping is allowed everywhere and finds nothing.
 */
#pragma once

#include "util/machine/machine.h"
#include "util/symbol/symbol.h"

struct symbols;

/*
 * Missing, stale and stripped binaries become notes. @machine and @notes must outlive the result.
 */
struct symbols *symbols_new(const struct machine *machine, const struct symbol_options *options,
			    struct notes *notes);
void symbols_free(struct symbols *symbols);

/* The binaries behind the names, for the rest of util/symbol: see placement.h. */
struct placements *symbols_placements(struct symbols *symbols);

/* The function or variable at @addr, from symbol tables alone, so it is quick. */
bool symbols_find(struct symbols *symbols, const struct mapping *mapping, uint64_t addr,
		  struct symbol *found);

/* The short name that perf shows for a mapping's object: "libc.so.6", "anon", "[unknown]". */
const char *symbols_module(struct symbols *symbols, const struct mapping *mapping);

/*
 * For code that a program has copied to huge pages in place: a mapping of the file that it came
 * from, which gives the right mapping_file_offset(). Any other mapping is its own origin.
 */
const struct mapping *symbols_origin(struct symbols *symbols, const struct mapping *mapping);

/*
 * The source position of @ip, then each place it was inlined into. Returns how many, up to @room.
 */
size_t symbols_frames(struct symbols *symbols, const struct mapping *mapping, uint64_t ip,
		      struct source_frame *frames, size_t room);

struct machine_code {
	const struct instruction_set *set; /* NULL if we have none for the binary's machine */
	const uint8_t *bytes;
	size_t size; /* to the end of the segment; 0 if the binary is missing */
};

struct machine_code symbols_code(struct symbols *symbols, const struct mapping *mapping,
				 uint64_t ip);

/* Decodes the instruction at @ip from its binary. */
bool symbols_instruction(struct symbols *symbols, const struct mapping *mapping, uint64_t ip,
			 struct instruction *out);
