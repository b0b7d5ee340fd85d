// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/store/bundle.h"

#include <time.h>

#include "util/base/file.h"
#include "util/base/scoped.h"
#include "util/symbol/placement.h"
#include "util/symbol/store/build_cache.h"
#include "util/symbol/store/tar.h"

static void add_file(struct bundle *bundle, struct binary *binary, const struct build_id *id,
		     const char *kind, struct packed_file file)
{
	SCOPED_FREE char *entry = build_cache_entry(id);

	file.name = arena_printf(&binary->context->arena, "%s/%s", entry, kind);
	ARRAY_FOR_EACH(known, &bundle->files)
		if (!strcmp(known->name, file.name))
			return;
	if (id->size && file.bytes)
		ARRAY_PUSH(&bundle->files, file);
}

static void add_elf(struct bundle *bundle, struct binary *binary, const struct elf_file *file,
		    const char *kind)
{
	size_t size = 0;
	const char *bytes = elf_rawfile(file->elf, &size);

	add_file(bundle, binary, &file->build_id, kind,
		 (struct packed_file){ NULL, file->path, bytes, size, file->modified });
}

static void add_binary(struct bundle *bundle, struct binary *binary, const char *kind)
{
	binary_debug_info(binary);
	add_elf(bundle, binary, &binary->image, kind);
	add_elf(bundle, binary, &binary->debug_file, "debug");
	add_elf(bundle, binary, &binary->shared_debug_file, "debug");
}

/* perf lists the build ids of only those binaries that have samples. */
static bool was_not_sampled(const struct binary *binary)
{
	return binary->image.build_id.size && binary->context->features->build_ids.count;
}

static void add_backing(struct bundle *bundle, struct placements *placements,
			const struct backing *backing)
{
	bool is_vdso = !strcmp(backing->path, "[vdso]");

	if ((backing->kind != BACKING_FILE && !is_vdso) || !backing->holds_code ||
	    backing->is_heap_tracker || backing_holds_jit_code(backing))
		return;
	struct binary *binary = placements_binary(placements, backing, -1);

	if (backing->build_id.size && binary->image.elf)
		add_binary(bundle, binary, is_vdso ? "vdso" : "elf");
	else if (backing->build_id.size && !is_vdso)
		notes_warn(binary->context->notes, "%s is left out: it %s.", backing->path,
			   locate_failure(&binary->search));
	else if (binary->image.elf && !is_vdso && !was_not_sampled(binary))
		notes_warn(
			binary->context->notes,
			"%s is left out: the recording has no build id for it. Copy it to the same path under the --symfs folder.",
			backing->path);
}

static void add_kernel(struct bundle *bundle, const struct kernel *kernel)
{
	struct binary *image = kernel->image;
	SCOPED_FREE char *text =
		kernel->kallsyms ? file_read_text(kernel->kallsyms, MAX_SYMBOL_TEXT) : NULL;

	add_elf(bundle, image, &image->image, "elf");
	if (text)
		add_file(bundle, image, &image->search.id, "kallsyms",
			 (struct packed_file){ NULL, kernel->kallsyms,
					       arena_strdup(&image->context->arena, text),
					       strlen(text), time(NULL) });
}

void bundle_init(struct bundle *bundle, struct symbols *symbols)
{
	struct placements *placements = symbols_placements(symbols);

	for (uint32_t id = 0; id < timeline_backing_count(placements->timeline); id++) {
		const struct backing *backing = timeline_backing(placements->timeline, id);

		if (kernel_is_image(backing))
			add_kernel(bundle, placements_kernel(placements));
		else
			add_backing(bundle, placements, backing);
	}
}

bool bundle_write(const struct bundle *bundle, int fd, struct error *err)
{
	SCOPED(tar) tar = { 0 };

	if (!tar_open(&tar, fd, err))
		return false;
	ARRAY_FOR_EACH(file, &bundle->files)
		if (!tar_add(&tar, file->name, file->bytes, file->size, file->modified, err))
			return false;
	return tar_finish(&tar, err);
}

void bundle_fini(struct bundle *bundle)
{
	ARRAY_FREE(&bundle->files);
}
