// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/findings/excerpt.h"

#include "util/base/array.h"

enum {
	INSTRUCTIONS_AROUND = 10,
	MAX_FUNCTION_BYTES = 1 << 20,
	MAX_TEXT = 256,
};

struct listing {
	struct symbols *symbols;
	const struct mapping *code;
	ARRAY(uint64_t) starts;
};

/*
 * Lists at most @most instructions from @ip on, that start before @end. Returns where it stopped.
 */
static uint64_t list_from(struct listing *listing, uint64_t ip, uint64_t end, size_t most)
{
	struct instruction instruction;

	while (most-- && ip < end &&
	       symbols_instruction(listing->symbols, listing->code, ip, &instruction)) {
		ARRAY_PUSH(&listing->starts, ip);
		ip += instruction.length;
	}
	return ip;
}

static const char *text_of(const struct listing *listing, uint64_t ip, struct arena *arena)
{
	struct machine_code code = symbols_code(listing->symbols, listing->code, ip);
	struct instruction instruction;
	struct symbol callee;
	char text[MAX_TEXT];

	if (!code.set->format(code.bytes, MIN(code.size, INSTRUCTION_MAX_SIZE), ip, text,
			      sizeof(text)))
		return "?";
	if (symbols_instruction(listing->symbols, listing->code, ip, &instruction) &&
	    instruction.flow == FLOW_CALL &&
	    symbols_find(listing->symbols, listing->code, instruction.target, &callee))
		return arena_printf(arena, "%s <%s>", text, callee.name);
	return arena_strdup(arena, text);
}

static uint64_t samples_at(const struct line_use *use, const struct line_detail *detail,
			   const struct mapping *code, uint64_t ip)
{
	uint64_t samples = 0;

	for (size_t i = 0; i < detail->access_count; i++) {
		const struct access_site *site = &use->sites[i];

		if (site->code && site->code->backing == code->backing &&
		    mapping_file_offset(site->code, site->ip) == mapping_file_offset(code, ip))
			samples += detail->accesses[i].loads + detail->accesses[i].stores;
	}
	return samples;
}

/* Instructions can only be decoded forwards, so those before @ip come from the function's start. */
static size_t list_around(struct listing *listing, uint64_t ip, const struct symbol *function)
{
	uint64_t start = ip - function->offset;

	if (function->offset > MAX_FUNCTION_BYTES || list_from(listing, start, ip, SIZE_MAX) != ip)
		listing->starts.count = 0;
	size_t before = listing->starts.count;

	list_from(listing, ip, function->size ? start + function->size : UINT64_MAX,
		  1 + INSTRUCTIONS_AROUND);
	return before - MIN(before, INSTRUCTIONS_AROUND);
}

struct excerpt excerpt_assembly(struct symbols *symbols, const struct line_use *use,
				const struct line_detail *detail, size_t access,
				struct arena *arena)
{
	const struct access_site *site = &use->sites[access];
	struct machine_code code = symbols_code(symbols, site->code, site->ip);
	struct symbol function = { symbols_module(symbols, site->code) };
	struct listing listing = { symbols, site->code };

	if (!code.size)
		return (struct excerpt){ arena_printf(arena, "The code of %s is not available.",
						      function.name) };
	if (!code.set || !code.set->format)
		return (struct excerpt){ "Instructions are shown only for x86-64." };
	symbols_find(symbols, site->code, site->ip, &function);
	size_t first = list_around(&listing, site->ip, &function),
	       count = listing.starts.count - first;
	struct excerpt_row *rows = ARENA_NEW(arena, struct excerpt_row, count);

	for (size_t i = 0; i < count; i++) {
		uint64_t ip = listing.starts.items[first + i];

		rows[i] = (struct excerpt_row){ ip, text_of(&listing, ip, arena),
						samples_at(use, detail, site->code, ip),
						ip == site->ip };
	}
	ARRAY_FREE(&listing.starts);
	return (struct excerpt){ count ? function.name : "The bytes here are no instruction.", rows,
				 count };
}
