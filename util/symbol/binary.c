// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/binary.h"

#include <elfutils/libdwelf.h>
#include <sys/utsname.h>

#include "util/base/file.h"
#include "util/base/scoped.h"
#include "util/machine/mapping.h"
#include "util/symbol/demangle.h"
#include "util/symbol/dwarf/debug_info.h"
#include "util/symbol/missing_names.h"
#include "util/symbol/store/mini_debug_info.h"

struct build_id binary_context_kernel_id(const struct binary_context *context)
{
	ARRAY_FOR_EACH(named, &context->features->build_ids)
		if (!strcmp(named->path, KERNEL_NAME) ||
		    (named->kernel && strstr(named->path, "vmlinux")))
			return named->id;
	return (struct build_id){ 0 };
}

bool binary_context_runs_kernel(const struct binary_context *context, const struct build_id *id)
{
	const char *release = context->features->os_release;
	struct build_id running;
	struct utsname system;

	if (id->size && build_id_of_running_kernel(&running))
		return build_id_equal(id, &running);
	return context->same_host && release && !uname(&system) && !strcmp(release, system.release);
}

struct binary *binary_new(struct binary_context *context, const char *path,
			  const struct build_id *id, int32_t pid)
{
	struct binary *binary = xcalloc(1, sizeof(*binary));

	binary->context = context;
	binary->search =
		(struct file_search){ context->options.symfs, path, *id, &context->servers };
	binary->pid = context->same_host ? pid : -1;
	return binary;
}

void binary_adopt_image(struct binary *binary)
{
	const struct instruction_set *const *set = binary->context->options.instruction_sets;

	for (; set && *set; set++)
		if ((*set)->elf_machine == binary->image.machine)
			binary->instruction_set = *set;
}

static void open_vdso(struct binary *binary)
{
	const struct build_id *id = &binary->search.id;
	struct build_id kernel = binary_context_kernel_id(binary->context);

	if (locate_in_cache(&binary->search, &binary->image, "vdso") ||
	    !elf_file_open_vdso(&binary->image))
		return;
	if (id->size ? !build_id_equal(id, &binary->image.build_id) :
		       !binary_context_runs_kernel(binary->context, &kernel))
		elf_file_fini(&binary->image);
}

void binary_open_file(struct binary *binary)
{
	if (binary->search.path[0] == '/')
		locate_image(&binary->search, binary->pid, &binary->image);
	else if (!strcmp(binary->search.path, "[vdso]"))
		open_vdso(binary);
	binary_adopt_image(binary);
}

/* The pid by which a process knows itself, which in a container is not the one recorded. */
static int32_t innermost_pid(int32_t pid)
{
	SCOPED_FREE char *path = xasprintf("/proc/%d/status", pid);
	SCOPED_FREE char *status = file_read_text(path, 1 << 16);
	char *row = status ? strstr(status, "\nNSpid:") : NULL;

	if (!row)
		return pid;
	row[1 + strcspn(row + 1, "\n")] = '\0';
	const char *last = strrchr(row, '\t');

	return last ? (int32_t)strtol(last, NULL, 10) : pid;
}

void binary_read_jit_map(struct binary *binary, int32_t pid)
{
	SCOPED_FREE char *path = xasprintf("%s/tmp/perf-%d.map", binary->search.symfs, pid);

	if (!symtab_add_jit_map(&binary->symtab, path) && binary->pid > 0) {
		SCOPED_FREE char *inner =
			xasprintf("/proc/%d/root/tmp/perf-%d.map", pid, innermost_pid(pid));

		symtab_add_jit_map(&binary->symtab, inner);
	}
	symtab_finish(&binary->symtab);
	binary->symtab_read = binary->debug_info_read = true;
}

static void explain_absence(const struct binary *binary)
{
	const struct file_search *search = &binary->search;

	if (search->was_refused)
		notes_warn(
			binary->context->notes,
			"%s is not the build that was recorded (build id %s, recorded %s), so it gives no names. Record again, or point --symfs at the recorded build.",
			search->path,
			search->refused.size ? build_id_text(&search->refused).hex : "none",
			build_id_text(&search->id).hex);
	else if (search->path[0] == '/' &&
		 strcmp(basename(search->path), HEAP_TRACKER_FILE_NAME) != 0)
		notes_remark(
			binary->context->notes,
			"%s %s, so it gives no names. Bring it with 'memprof archive', or use --symfs.",
			search->path, locate_failure(search));
}

bool binary_usable(struct binary *binary)
{
	if (binary->image.elf || binary->symtab.entries.count)
		return true;
	if (!binary->symtab_read)
		explain_absence(binary);
	binary->symtab_read = binary->debug_info_read = true;
	return false;
}

static void read_symtab(struct binary *binary)
{
	const struct elf_file *image = &binary->image;
	const struct elf_file *full =
		elf_file_section(image, ".symtab", NULL) ? image : binary_debug_file(binary);

	if (!binary->search.id.size && !*binary->search.symfs &&
	    image->modified > binary->context->recorded)
		notes_warn(
			binary->context->notes,
			"%s is newer than the recording, which has no build id to check it by. Its names may be wrong.",
			binary->search.path);
	symtab_add_elf(&binary->symtab, &binary->tls, full, ".symtab");
	if (!binary->symtab.entries.count && mini_debug_info_open(image, &binary->mini_debug_file))
		symtab_add_elf(&binary->symtab, &binary->tls, &binary->mini_debug_file, ".symtab");
	if (!binary->symtab.entries.count)
		symtab_add_go(&binary->symtab, image);
	if (!binary->symtab.entries.count && binary->search.path[0] == '/')
		notes_remark(
			binary->context->notes,
			"%s is stripped, so most of its addresses show as offsets. For names, build it with -g and do not strip it, install its debug package, or set DEBUGINFOD_URLS.%s",
			binary->search.path, missing_names_setting(image));
	symtab_add_elf(&binary->symtab, &binary->tls, image, ".dynsym");
	symtab_add_plt(&binary->symtab, image, binary->context->options.mangled);
	symtab_finish(&binary->symtab);
	symtab_finish(&binary->tls);
}

struct symtab *binary_symtab(struct binary *binary)
{
	if (!binary->symtab_read && binary_usable(binary))
		read_symtab(binary);
	binary->symtab_read = true;
	return &binary->symtab;
}

const struct relocations *binary_relocations(struct binary *binary)
{
	if (!binary->relocations_read) {
		relocations_read(&binary->relocations, &binary->image, ".rela.dyn");
		/* GNU ld puts TLS descriptors here. */
		relocations_read(&binary->relocations, &binary->image, ".rela.plt");
	}
	binary->relocations_read = true;
	return &binary->relocations;
}

const char *binary_shown_name(struct binary *binary, const char *name)
{
	return binary->context->options.mangled ? name : demangle(name, &binary->context->arena);
}

bool binary_find_symbol(struct binary *binary, uint64_t address, struct symbol *found)
{
	const struct address_span *span = spans_find(&binary_symtab(binary)->spans, address);

	if (!span)
		return false;
	struct symtab_entry *entry = symtab_entry(&binary->symtab, span);

	if (!entry->shown)
		entry->shown = binary_shown_name(binary, entry->name);
	*found = (struct symbol){ entry->shown, address - span->start, span->end - span->start };
	return true;
}

const struct elf_file *binary_debug_file(struct binary *binary)
{
	struct file_search search = { binary->search.symfs, binary->search.path,
				      binary->image.build_id, binary->search.servers };

	if (!binary->debug_file_sought && binary->image.elf)
		locate_debug_file(&search, binary->pid, &binary->image, &binary->debug_file);
	binary->debug_file_sought = true;
	return &binary->debug_file;
}

/* Left to itself, libdw would open whatever the link names, a FIFO included. */
static bool attach_shared_file(struct binary *binary, const struct elf_file *user)
{
	struct file_search search = { binary->search.symfs, .servers = binary->search.servers };
	const void *id;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(binary->debug_info->dwarf, &search.path, &id);

	if (size > 0)
		search.id = build_id_of(id, size);
	else if (!elf_file_supplement(user, &search.path, &search.id))
		return size == 0;
	if (locate_shared_debug_file(&search, user, &binary->shared_debug_file) &&
	    debug_info_attach(binary->debug_info, &binary->shared_debug_file))
		return true;
	notes_warn(
		binary->context->notes,
		"The debug information of %s needs the dwz file %s, which is missing or of another build.",
		binary->search.path, search.path);
	return false;
}

static void read_debug_info(struct binary *binary)
{
	const struct elf_file *file =
		elf_file_has_dwarf(&binary->image) ? &binary->image : binary_debug_file(binary);

	if (!elf_file_has_dwarf(file)) {
		if (elf_file_section(&binary->image, ".symtab", NULL) ||
		    elf_file_section(&binary->image, ".gnu_debugdata", NULL) ||
		    elf_file_is_go(&binary->image))
			missing_names_explain(binary->context->notes, &binary->image,
					      binary->search.path, MISSING_DEBUG_INFO);
		return;
	}
	binary->debug_info = debug_info_new(file, binary->search.path, binary->search.symfs,
					    binary->context->notes);
	if (binary->debug_info && !attach_shared_file(binary, file)) {
		debug_info_free(binary->debug_info);
		binary->debug_info = NULL;
	}
	if (binary->debug_info)
		type_reader_init(&binary->types, binary->debug_info, binary_symtab(binary),
				 &binary->context->arena);
}

struct debug_info *binary_debug_info(struct binary *binary)
{
	if (!binary->debug_info_read && binary_usable(binary))
		read_debug_info(binary);
	binary->debug_info_read = true;
	return binary->debug_info;
}

void binary_free(struct binary *binary)
{
	if (!binary)
		return;
	type_reader_fini(&binary->types);
	debug_info_free(binary->debug_info);
	dwarf_cfi_end(binary->unwind_tables);
	relocations_fini(&binary->relocations);
	symtab_fini(&binary->symtab);
	symtab_fini(&binary->tls);
	elf_file_fini(&binary->image);
	elf_file_fini(&binary->debug_file);
	elf_file_fini(&binary->mini_debug_file);
	elf_file_fini(&binary->shared_debug_file);
	free(binary);
}
