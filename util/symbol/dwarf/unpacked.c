// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/dwarf/unpacked.h"

#include <isa-l/igzip_lib.h>
#include <sys/mman.h>

#include "util/base/file.h"
#include "util/base/scoped.h"
#include "util/base/workers.h"

enum {
	MIN_UNPACKED_BYTES = 4 << 20,
	INPUT_BYTES = 4 << 20,
	OUTPUT_BYTES = 256 << 10,
};

/* Roughly the largest first, so that the workers finish together. */
static const char *const section_names[] = {
	".debug_info",	      ".debug_str",   ".debug_loclists",   ".debug_loc",
	".debug_types",	      ".debug_line",  ".debug_rnglists",   ".debug_ranges",
	".debug_str_offsets", ".debug_addr",  ".debug_abbrev",	   ".debug_aranges",
	".debug_line_str",    ".debug_frame", ".gnu_debugaltlink",
};

struct unpacking {
	const struct elf_file *packed;
	struct elf_section sections[COUNT_OF(section_names)];
	uint64_t sizes[COUNT_OF(section_names)]; /* when unpacked; 0 unless it is compressed */
	bool is_mapped[COUNT_OF(section_names)];
};

/* ISA-L, because it is three times as fast as zlib, and unlike libdeflate it streams. */
static bool inflate_to(int fd, const struct elf_file *packed, struct cursor in, uint64_t size)
{
	SCOPED_FREE struct inflate_state *state = xmalloc(sizeof(*state));
	SCOPED_FREE uint8_t *out = xmalloc(OUTPUT_BYTES);
	struct cursor chunk = { 0 };

	isal_inflate_init(state);
	state->crc_flag = ISAL_ZLIB;
	while (state->block_state != ISAL_BLOCK_FINISH) {
		if (!state->avail_in) {
			elf_file_release(packed, chunk);
			chunk = cursor_take(&in, MIN(in.left, INPUT_BYTES), 1);
			state->next_in = (uint8_t *)chunk.next;
			state->avail_in = chunk.left;
		}
		uint32_t input = state->avail_in;

		state->next_out = out;
		state->avail_out = OUTPUT_BYTES;
		int status = isal_inflate(state);
		size_t made = OUTPUT_BYTES - state->avail_out;
		bool is_stuck = !made && state->avail_in == input &&
				state->block_state != ISAL_BLOCK_FINISH;

		if (status != ISAL_DECOMP_OK || is_stuck || made > size ||
		    !file_write_all(fd, out, made))
			return false;
		size -= made;
	}
	elf_file_release(packed, chunk);
	return !size;
}

static bool unpack_section(void *context, unsigned worker UNUSED, size_t job, struct error *err)
{
	struct unpacking *unpacking = context;
	struct cursor *bytes = &unpacking->sections[job].bytes;
	uint64_t size = unpacking->sizes[job];

	if (!size)
		return true;
	SCOPED_CLOSE int fd = file_open_temporary(err);
	void *mapped = fd >= 0 && inflate_to(fd, unpacking->packed, *bytes, size) ?
			       mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0) :
			       MAP_FAILED;

	if (mapped == MAP_FAILED)
		return error_set(err, "cannot unpack %s", section_names[job]);
	*bytes = cursor_of(mapped, size, bytes->swapped);
	unpacking->is_mapped[job] = true;
	return true;
}

/* The total size of the compressed sections when unpacked; 0 if one is not zlib's. */
static uint64_t find_sections(struct unpacking *unpacking)
{
	uint64_t total = 0;

	for (size_t i = 0; i < COUNT_OF(section_names); i++) {
		GElf_Shdr header;
		GElf_Chdr packing;
		Elf_Scn *section = elf_file_section(unpacking->packed, section_names[i], &header);
		struct cursor *bytes = &unpacking->sections[i].bytes;

		unpacking->sections[i].name = section_names[i];
		if (!section)
			continue;
		*bytes = elf_file_raw_bytes(unpacking->packed, header.sh_offset, header.sh_size);
		if (!(header.sh_flags & SHF_COMPRESSED))
			continue;
		if (!gelf_getchdr(section, &packing) || packing.ch_type != ELFCOMPRESS_ZLIB ||
		    !packing.ch_size)
			return 0;
		cursor_bytes(bytes, gelf_fsize(unpacking->packed->elf, ELF_T_CHDR, 1, EV_CURRENT));
		unpacking->sizes[i] = packing.ch_size;
		total += packing.ch_size;
	}
	return total;
}

bool unpacked_init(struct unpacked *unpacked, const struct elf_file *packed)
{
	struct unpacking unpacking = { packed };
	/* One section is usually more than half of the work, so more workers would gain nothing. */
	struct workers workers = { MIN(workers_available(), 2) };
	struct error ignored;

	if (find_sections(&unpacking) < MIN_UNPACKED_BYTES)
		return false;
	bool done = workers_run(&workers, "unpacking", COUNT_OF(section_names), unpack_section,
				&unpacking, &ignored);

	for (size_t i = 0; i < COUNT_OF(section_names); i++)
		if (unpacking.is_mapped[i])
			ARRAY_PUSH(&unpacked->mappings, unpacking.sections[i].bytes);
	if (!done || !elf_file_assemble(&unpacked->file, packed, unpacking.sections,
					COUNT_OF(section_names), NULL)) {
		unpacked_fini(unpacked);
		return false;
	}
	unpacked->file.sections_are_mapped = true;
	return true;
}

void unpacked_fini(struct unpacked *unpacked)
{
	elf_file_fini(&unpacked->file);
	ARRAY_FOR_EACH(mapping, &unpacked->mappings)
		munmap((void *)mapping->next, mapping->left);
	ARRAY_FREE(&unpacked->mappings);
}
