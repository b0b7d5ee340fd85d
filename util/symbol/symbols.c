// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/symbols.h"

#include <sys/utsname.h>

#include "util/base/intern.h"
#include "util/base/scoped.h"
#include "util/symbol/frames.h"
#include "util/symbol/placement.h"

struct symbols {
	struct placements placements;
	struct hash_table frames;
	struct intern module_names;
};

struct known_frames {
	struct frames_key {
		uint64_t binary, address;
	} key;
	struct frames frames;
};

static bool is_this_host(const char *hostname)
{
	struct utsname system;

	return hostname && !uname(&system) && !strcmp(hostname, system.nodename);
}

struct symbols *symbols_new(const struct machine *machine, const struct symbol_options *options,
			    struct notes *notes)
{
	struct symbols *symbols = xcalloc(1, sizeof(*symbols));
	struct binary_context *context = &symbols->placements.context;

	symbols->placements.timeline = machine->timeline;
	context->options = *options;
	context->options.symfs = options->symfs ? options->symfs : "";
	context->features = &machine->file->features;
	context->notes = notes;
	context->recorded = machine->file->meta.modified.tv_sec;
	context->same_host = is_this_host(context->features->hostname);
	debuginfod_init(&context->servers, notes);
	return symbols;
}

void symbols_free(struct symbols *symbols)
{
	if (!symbols)
		return;
	placements_fini(&symbols->placements);
	hash_table_fini(&symbols->frames);
	intern_fini(&symbols->module_names);
	free(symbols);
}

struct placements *symbols_placements(struct symbols *symbols)
{
	return &symbols->placements;
}

bool symbols_find(struct symbols *symbols, const struct mapping *mapping, uint64_t addr,
		  struct symbol *found)
{
	struct placement at = placements_find(&symbols->placements, mapping);

	return at.binary && binary_find_symbol(at.binary, addr - at.bias, found);
}

/* "/lib/modules/.../snd-pcm.ko.xz" is "[snd_pcm]". */
static char *kernel_module_name(const char *path)
{
	const char *name = basename(path), *suffix = strstr(name, ".ko");
	char *text = suffix ? xasprintf("[%.*s]", (int)(suffix - name), name) : xstrdup(name);

	for (char *dash = text; (dash = strchr(dash, '-'));)
		*dash = '_';
	return text;
}

const char *symbols_module(struct symbols *symbols, const struct mapping *mapping)
{
	SCOPED_FREE char *name = NULL;

	if (!mapping)
		return "[unknown]";
	mapping = placements_origin(&symbols->placements, mapping);
	if (kernel_is_image(mapping->backing))
		return "[kernel.kallsyms]";
	if (mapping->backing->kind == BACKING_KERNEL)
		name = kernel_module_name(mapping->backing->path);
	else if (mapping->executable && backing_holds_jit_code(mapping->backing))
		name = xasprintf("[JIT] tid %d", mapping->pid);
	return name ? intern_text(&symbols->module_names, name) : basename(mapping->backing->path);
}

const struct mapping *symbols_origin(struct symbols *symbols, const struct mapping *mapping)
{
	return mapping ? placements_origin(&symbols->placements, mapping) : NULL;
}

size_t symbols_frames(struct symbols *symbols, const struct mapping *mapping, uint64_t ip,
		      struct source_frame *frames, size_t room)
{
	struct placement at = placements_find(&symbols->placements, mapping);
	struct frames_key key = { (uintptr_t)at.binary, ip - at.bias };

	if (!at.binary)
		return 0;
	struct known_frames *known = HASH_FIND(&symbols->frames, struct known_frames, &key);

	if (!known) {
		known = HASH_INSERT(&symbols->frames, struct known_frames, &key);
		known->frames = frames_at(at.binary, key.address);
	}
	size_t count = MIN(room, known->frames.count);

	for (size_t i = 0; i < count; i++)
		frames[i] = known->frames.items[i];
	return count;
}

struct machine_code symbols_code(struct symbols *symbols, const struct mapping *mapping,
				 uint64_t ip)
{
	struct placement at = placements_find(&symbols->placements, mapping);

	if (!at.binary || !binary_usable(at.binary))
		return (struct machine_code){ 0 };
	struct cursor bytes = elf_file_bytes_at(&at.binary->image, ip - at.bias);

	return (struct machine_code){ at.binary->instruction_set, bytes.next, bytes.left };
}

bool symbols_instruction(struct symbols *symbols, const struct mapping *mapping, uint64_t ip,
			 struct instruction *out)
{
	struct machine_code code = symbols_code(symbols, mapping, ip);

	return code.set && code.size &&
	       code.set->decode(code.bytes, MIN(code.size, INSTRUCTION_MAX_SIZE), ip, out);
}
