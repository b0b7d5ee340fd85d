// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/kernel.h"

#include "util/base/scoped.h"
#include "util/symbol/store/build_cache.h"

bool kernel_is_image(const struct backing *backing)
{
	return !strncmp(backing->path, KERNEL_NAME, strlen(KERNEL_NAME));
}

static bool find_installed_vmlinux(struct binary *image)
{
	static const char *const places[] = {
		"%s/usr/lib/debug/boot/vmlinux-%s",
		"%s/usr/lib/debug/lib/modules/%s/vmlinux",
		"%s/lib/modules/%s/build/vmlinux",
		"%s/boot/vmlinux-%s",
	};
	const char *release = image->context->features->os_release;

	for (size_t i = 0; release && i < COUNT_OF(places); i++)
		if (locate_at(&image->search, &image->image, places[i], image->search.symfs,
			      release))
			return true;
	return locate_in_cache(&image->search, &image->image, "elf");
}

static void open_vmlinux(struct binary *image)
{
	const struct symbol_options *options = &image->context->options;

	if (!options->vmlinux) {
		if (!options->kallsyms && image->search.id.size)
			find_installed_vmlinux(image);
	} else if (!locate_at(&image->search, &image->image, "%s", options->vmlinux)) {
		notes_warn(image->context->notes, "%s is not used: %s.", options->vmlinux,
			   image->search.was_refused ?
				   "its build id is not the recorded kernel's" :
				   "it cannot be read as an uncompressed ELF file");
	}
	binary_adopt_image(image);
}

/* The mapping is named after a symbol, and its file offset is where that symbol was. */
static uint64_t bias_of(const struct symtab *table, const struct mapping *text)
{
	uint64_t address;

	if (!text || !text->file_offset ||
	    !symtab_address_of(table, text->backing->path + strlen(KERNEL_NAME), &address))
		return 0;
	return text->file_offset - address;
}

static bool read_kallsyms(struct kernel *kernel, const char *path)
{
	/* With a vmlinux, kallsyms adds only the modules. */
	SCOPED(symtab) unwanted = { 0 };
	struct symtab *table = kernel->image->image.elf ? &unwanted : &kernel->image->symtab;

	if (!symtab_add_kallsyms(table, &kernel->modules->symtab, path))
		return false;
	/* A kernel that has moved was booted again, and its modules have moved on their own. */
	if (bias_of(table, kernel->text))
		symtab_fini(&kernel->modules->symtab);
	kernel->kallsyms = xstrdup(path);
	return true;
}

static bool find_kallsyms(struct kernel *kernel)
{
	const struct binary_context *context = kernel->image->context;
	const struct file_search *search = &kernel->image->search;
	SCOPED_FREE char *entry = build_cache_entry(&search->id);
	SCOPED_FREE char *unpacked = xasprintf("%s/%s/kallsyms", search->symfs, entry);
	SCOPED_FREE char *cached = build_cache_path(&search->id, "kallsyms");

	if (context->options.kallsyms)
		return read_kallsyms(kernel, context->options.kallsyms);
	if (search->id.size && *search->symfs && read_kallsyms(kernel, unpacked))
		return true;
	return (binary_context_runs_kernel(context, &search->id) &&
		read_kallsyms(kernel, "/proc/kallsyms")) ||
	       (search->id.size && read_kallsyms(kernel, cached));
}

static void explain_absence(const struct binary *image)
{
	const struct binary_context *context = image->context;

	if (context->options.kallsyms)
		notes_warn(context->notes, "%s gives no kernel addresses.",
			   context->options.kallsyms);
	else
		notes_remark(
			context->notes,
			"Kernel addresses have no names: %s. Give -k VMLINUX or --kallsyms FILE.",
			binary_context_runs_kernel(context, &image->search.id) ?
				"/proc/kallsyms hides them from this user" :
				"the recording is of another kernel");
}

void kernel_init(struct kernel *kernel, struct binary_context *context, const struct mapping *text)
{
	struct build_id id = text && text->backing->build_id.size ?
				     text->backing->build_id :
				     binary_context_kernel_id(context);
	struct binary *image = kernel->image = binary_new(context, KERNEL_NAME, &id, -1);

	kernel->text = text;
	kernel->modules = binary_new(context, KERNEL_NAME, &id, -1);
	open_vmlinux(image);
	symtab_add_elf(&image->symtab, &image->tls, &image->image, ".symtab");
	if (!find_kallsyms(kernel) && !image->image.elf)
		explain_absence(image);
	kernel->bias = bias_of(&image->symtab, text);
	symtab_finish(&image->symtab);
	symtab_finish(&kernel->modules->symtab);
	image->symtab_read = kernel->modules->symtab_read = true;
}

void kernel_fini(struct kernel *kernel)
{
	binary_free(kernel->image);
	binary_free(kernel->modules);
	free(kernel->kallsyms);
}
