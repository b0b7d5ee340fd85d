// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/elf_file.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "util/base/buffer.h"
#include "util/base/file.h"
#include "util/base/scoped.h"

struct cursor elf_file_raw_bytes(const struct elf_file *file, uint64_t offset, uint64_t size)
{
	size_t total = 0;
	const char *bytes = elf_rawfile(file->elf, &total);

	if (!bytes || offset >= total)
		return cursor_of(NULL, 0, file->swapped);
	return cursor_of(bytes + offset, MIN(size, total - offset), file->swapped);
}

static void read_notes(struct elf_file *file, uint64_t offset, uint64_t size)
{
	struct cursor notes = elf_file_raw_bytes(file, offset, size);

	if (!file->build_id.size)
		build_id_from_notes(notes.next, notes.left, file->swapped, &file->build_id);
}

/* Returns whether @file is itself the supplement, or -1 if it has no such section. */
static int read_supplement(const struct elf_file *file, const char **path, struct build_id *id)
{
	struct cursor in = elf_file_section_bytes(file, ".debug_sup");

	cursor_u16(&in);
	bool is_supplement = cursor_u8(&in);

	*path = cursor_string(&in);
	struct cursor checksum = cursor_take(&in, cursor_u8(&in), 1);

	if (in.overran)
		return -1;
	*id = build_id_of(checksum.next, checksum.left);
	return is_supplement;
}

bool elf_file_supplement(const struct elf_file *file, const char **path, struct build_id *id)
{
	return read_supplement(file, path, id) == 0;
}

/* Sections come first: the segments of a separate debug file describe the original. */
static void read_build_id(struct elf_file *file)
{
	struct build_id checksum;
	const char *path;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE)
			read_notes(file, header.sh_offset, header.sh_size);
	ARRAY_FOR_EACH(segment, &file->segments)
		if (segment->p_type == PT_NOTE)
			read_notes(file, segment->p_offset, segment->p_filesz);
	if (!file->build_id.size && read_supplement(file, &path, &checksum) == 1)
		file->build_id = checksum;
}

static bool read_headers(struct elf_file *file, const char *path)
{
	GElf_Ehdr header;
	GElf_Phdr segment;

	if (!file->elf || !gelf_getehdr(file->elf, &header)) {
		elf_file_fini(file);
		return false;
	}
	file->path = xstrdup(path);
	file->is_fixed = header.e_type == ET_EXEC;
	file->machine = header.e_machine;
	file->address_size = header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
	file->swapped = (header.e_ident[EI_DATA] == ELFDATA2LSB) !=
			(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
	for (int i = 0; i < header.e_phnum && gelf_getphdr(file->elf, i, &segment); i++)
		ARRAY_PUSH(&file->segments, segment);
	read_build_id(file);
	return true;
}

bool elf_file_open(struct elf_file *file, const char *path)
{
	struct error ignored;
	struct stat status;
	SCOPED_CLOSE int fd = file_open_regular(path, &ignored);

	/* Files of /proc claim to be empty, and reading some of them has effects. */
	if (fd < 0 || fstat(fd, &status) || status.st_size < EI_NIDENT)
		return false;
	elf_version(EV_CURRENT);
	file->elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	file->modified = status.st_mtime;
	file->modified_ns = status.st_mtim.tv_nsec;
	file->inode = status.st_ino;
	if (file->elf)
		elf_cntl(file->elf, ELF_C_FDDONE);
	return read_headers(file, path);
}

bool elf_file_open_vdso(struct elf_file *file)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes the address as a number */
	Elf64_Ehdr *header = (Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);

	if (!header || header->e_ident[EI_CLASS] != ELFCLASS64)
		return false;
	elf_version(EV_CURRENT);
	file->elf =
		elf_memory((char *)header, header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr));
	return read_headers(file, "[vdso]");
}

bool elf_file_open_memory(struct elf_file *file, void *bytes, size_t size, const char *name)
{
	elf_version(EV_CURRENT);
	file->memory = bytes;
	file->elf = elf_memory(bytes, size);
	return read_headers(file, name);
}

static bool add_section(Elf *elf, size_t name, uint32_t type, struct cursor bytes)
{
	Elf_Scn *section = elf_newscn(elf);
	Elf_Data *data = elf_newdata(section);
	GElf_Shdr header = {
		.sh_name = name, .sh_type = type, .sh_size = bytes.left, .sh_addralign = 1
	};

	if (!data)
		return false;
	*data = (Elf_Data){ (void *)bytes.next, ELF_T_BYTE, EV_CURRENT, bytes.left, .d_align = 1 };
	return gelf_update_shdr(section, &header);
}

static bool add_sections(struct elf_file *file, const struct elf_section *sections, size_t count)
{
	struct buffer names = { 0 };
	bool added = true;

	buffer_add_u8(&names, 0);
	for (size_t i = 0; i < count; i++) {
		added = added &&
			add_section(file->elf, names.size, SHT_PROGBITS, sections[i].bytes);
		buffer_add(&names, sections[i].name, strlen(sections[i].name) + 1);
	}
	file->memory = names.bytes;
	return added &&
	       add_section(file->elf, 0, SHT_STRTAB, cursor_of(names.bytes, names.size, false));
}

bool elf_file_assemble(struct elf_file *file, const struct elf_file *model,
		       const struct elf_section *sections, size_t count, int *fd)
{
	SCOPED_CLOSE int memory = memfd_create("dwarf", MFD_CLOEXEC);
	GElf_Ehdr header;

	if (memory < 0 || !gelf_getehdr(model->elf, &header))
		return false;
	header.e_phoff = header.e_shoff = header.e_phnum = header.e_shnum = 0;
	header.e_shstrndx = count + 1;
	file->elf = elf_begin(memory, ELF_C_WRITE, NULL);
	if (!gelf_newehdr(file->elf, header.e_ident[EI_CLASS]) ||
	    !gelf_update_ehdr(file->elf, &header) || !add_sections(file, sections, count) ||
	    (fd && elf_update(file->elf, ELF_C_WRITE) < 0)) {
		elf_file_fini(file);
		return false;
	}
	elf_cntl(file->elf, ELF_C_FDDONE);
	file->modified = model->modified;
	file->modified_ns = model->modified_ns;
	return read_headers(file, model->path) &&
	       (!fd || (*fd = fcntl(memory, F_DUPFD_CLOEXEC, 0)) >= 0);
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
	GElf_Shdr unwanted;
	size_t names;

	if (!file->elf || elf_getshdrstrndx(file->elf, &names))
		return NULL;
	header = header ? header : &unwanted;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, header) || header->sh_type == SHT_NOBITS)
			continue;
		const char *its_name = elf_strptr(file->elf, names, header->sh_name);

		if (its_name && !strcmp(its_name, name))
			return section;
	}
	return NULL;
}

struct cursor elf_file_section_bytes(const struct elf_file *file, const char *name)
{
	GElf_Shdr header;
	Elf_Scn *section = elf_file_section(file, name, &header);

	if (section && header.sh_flags & SHF_COMPRESSED && elf_compress(section, 0, 0) < 0)
		section = NULL;
	if (!section) {
		SCOPED_FREE char *older_name = xasprintf(".z%s", name + 1);

		section = elf_file_section(file, older_name, NULL);
		/* This fails harmlessly if it is unpacked already. */
		elf_compress_gnu(section, 0, 0);
	}
	Elf_Data *data = elf_getdata(section, NULL);

	if (!data || !data->d_buf)
		return cursor_of(NULL, 0, file->swapped);
	return cursor_of(data->d_buf, data->d_size, file->swapped);
}

void elf_file_code_range(const struct elf_file *file, uint64_t *start, uint64_t *end)
{
	GElf_Shdr header;

	*start = UINT64_MAX;
	*end = 0;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR) {
			*start = MIN(*start, header.sh_addr);
			*end = MAX(*end, header.sh_addr + header.sh_size);
		}
	}
}

void elf_file_store(const struct elf_file *file, uint8_t *bytes, uint64_t value, size_t size)
{
	bool is_little_endian = file->swapped != (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

	for (size_t i = 0; i < size; i++, value >>= 8)
		bytes[is_little_endian ? i : size - 1 - i] = value;
}

bool elf_file_is_program(const struct elf_file *file)
{
	Elf_Data *entries = elf_getdata(elf_file_section(file, ".dynamic", NULL), NULL);
	GElf_Dyn entry;

	for (int i = 0; entries && gelf_getdyn(entries, i, &entry); i++)
		if (entry.d_tag == DT_FLAGS_1 && entry.d_un.d_val & DF_1_PIE)
			return true;
	return file->is_fixed;
}

bool elf_file_has_dwarf(const struct elf_file *file)
{
	return elf_file_section(file, ".debug_info", NULL) ||
	       elf_file_section(file, ".zdebug_info", NULL);
}

bool elf_file_is_go(const struct elf_file *file)
{
	return elf_file_section(file, ".go.buildinfo", NULL);
}

const GElf_Phdr *elf_file_segment(const struct elf_file *file, uint32_t type, uint64_t address)
{
	ARRAY_FOR_EACH(segment, &file->segments)
		if (segment->p_type == type && address - segment->p_vaddr < segment->p_memsz)
			return segment;
	return NULL;
}

struct cursor elf_file_bytes_at(const struct elf_file *file, uint64_t address)
{
	const GElf_Phdr *segment = elf_file_segment(file, PT_LOAD, address);
	uint64_t skipped = segment ? address - segment->p_vaddr : 0;

	if (!segment || skipped >= segment->p_filesz)
		return cursor_of(NULL, 0, file->swapped);
	return elf_file_raw_bytes(file, segment->p_offset + skipped, segment->p_filesz - skipped);
}

static bool is_in_mapping(const struct elf_file *file, struct cursor bytes)
{
	size_t size = 0;

	if (file->sections_are_mapped || file->memory)
		return file->sections_are_mapped;
	uintptr_t start = (uintptr_t)elf_rawfile(file->elf, &size);

	return (uintptr_t)bytes.next - start < size;
}

void elf_file_release(const struct elf_file *file, struct cursor bytes)
{
	size_t page_size = sysconf(_SC_PAGESIZE), skipped = (uintptr_t)bytes.next % page_size;

	if (bytes.left && is_in_mapping(file, bytes))
		madvise((void *)(bytes.next - skipped), bytes.left + skipped, MADV_DONTNEED);
}

void elf_file_fini(struct elf_file *file)
{
	elf_end(file->elf);
	free(file->memory);
	free(file->path);
	ARRAY_FREE(&file->segments);
	*file = (struct elf_file){ 0 };
}
