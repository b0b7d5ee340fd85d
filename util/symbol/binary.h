// SPDX-License-Identifier: GPL-2.0-only
/*
 * A program, library, kernel or JIT map of a recording. Its files, symbols and debug information
 * are each read on first use. Addresses are the binary's own, as linked.
 */
#pragma once

#include <elfutils/libdw.h>

#include "util/base/notes.h"
#include "util/symbol/relocations.h"
#include "util/symbol/store/locate.h"
#include "util/symbol/symbol.h"
#include "util/symbol/symtab.h"
#include "util/symbol/types/type_reader.h"

/* What all binaries of a recording share. */
struct binary_context {
	struct symbol_options options; /* symfs is never NULL */
	const struct features *features;
	struct notes *notes;
	int64_t recorded; /* when the recording was last written, in seconds since 1970 */
	bool same_host; /* the recording names this machine, so its pids may mean something */
	struct arena arena;
	struct debuginfod servers;
};

#define KERNEL_NAME "[kernel.kallsyms]"

/* The build id that the recording gives for its kernel; empty if it gives none. */
struct build_id binary_context_kernel_id(const struct binary_context *context);

/* Whether the recorded kernel, whose build id is @id, is the one that runs here now. */
bool binary_context_runs_kernel(const struct binary_context *context, const struct build_id *id);

struct binary {
	struct binary_context *context;
	struct file_search search;
	int32_t pid; /* a process that mapped it, or -1 if that was on another machine */
	struct elf_file image; /* closed if it was not found */
	struct elf_file debug_file, shared_debug_file;
	struct elf_file mini_debug_file; /* from .gnu_debugdata */
	const struct instruction_set *instruction_set; /* or NULL */
	struct symtab symtab, tls;
	struct debug_info *debug_info;
	struct type_reader types; /* for the entries of @debug_info */
	Dwarf_CFI *unwind_tables; /* from .eh_frame; NULL until first needed */
	struct relocations relocations;
	bool relocations_read, symtab_read, debug_file_sought, debug_info_read;
	bool lack_explained; /* a remark says how to get the types that its DWARF lacks */
};

/* @path must outlive the result, which has no content until one of the next two gives it some. */
struct binary *binary_new(struct binary_context *context, const char *path,
			  const struct build_id *id, int32_t pid);
/* Adds no note if the file is missing: binary_usable() does, once a name is needed. */
void binary_open_file(struct binary *binary);
void binary_read_jit_map(struct binary *binary, int32_t pid);

/* Chooses the instruction set. Call it after opening @binary->image by other means. */
void binary_adopt_image(struct binary *binary);

/* Whether it has an image or symbols. If not, a note says why and what to do. */
bool binary_usable(struct binary *binary);

struct symtab *binary_symtab(struct binary *binary);
bool binary_find_symbol(struct binary *binary, uint64_t address, struct symbol *found);

const struct relocations *binary_relocations(struct binary *binary);

/* @name, demangled unless the user asked otherwise. */
const char *binary_shown_name(struct binary *binary, const char *name);

/* Its separate debug file, which is closed if there is none. */
const struct elf_file *binary_debug_file(struct binary *binary);

/* NULL, with a note, if there is none. */
struct debug_info *binary_debug_info(struct binary *binary);

void binary_free(struct binary *binary);
