// SPDX-License-Identifier: GPL-2.0-only
/* Global, static and thread-local variables, which an address alone identifies. */
#include "util/analysis/naming/naming_objects.h"

static struct line_object object_of(const struct variable *variable, bool is_tls)
{
	const struct data_type *type = variable->type;

	return (struct line_object){
		.kind = is_tls ? OBJECT_TLS : OBJECT_GLOBAL,
		.name = variable->name,
		.type = type ? type_innermost(type)->name : NULL,
		.declaration = variable->declaration,
		.declared_at = variable->declared_at,
		.found_by = is_tls ? "its offset from the thread pointer" :
			    type   ? "its address, in the debug information" :
				     "its address, in the symbol table",
		.module = variable->module,
		.language = type ? type->language : LANGUAGE_C,
		.size = variable->size,
		.declared = variable->declared,
		.alignment = variable->alignment,
		.element_size = type_element_size(type),
		.is_library = variable->is_library,
	};
}

static void add_variable(struct line_objects *line, const struct variable *variable, bool is_tls,
			 int64_t offset)
{
	struct line_object object = object_of(variable, is_tls);

	ARRAY_FOR_EACH(known, &line->objects)
		if (known->name == variable->name && known->offset == offset)
			return;
	object.offset = offset;
	FOR_EACH_ACCESS(access, line) {
		if (access->object == NO_POSITION &&
		    covers_offset(offset, variable->size, access->offset)) {
			access->object = line->objects.count;
			access->part = line->parts.count;
		}
	}
	ARRAY_PUSH(&line->parts, (struct object_part){ line->objects.count, offset, variable->size,
						       variable->name, variable->type });
	ARRAY_PUSH(&line->objects, object);
}

static void add_variables_around(struct line_objects *line, const struct located_access *access)
{
	const struct access_site *site = access->site;
	struct data_reader *reader = line->sources->reader;
	uint64_t line_address = access_line_address(access);
	uint64_t from = line->with_neighbours ? line_address : site->addr;
	uint64_t to = line->with_neighbours ? line_address + line->line_size : site->addr + 1;
	const struct variable *variable;
	struct variable_area area;

	if (!data_area(reader, access_code(access), site->data, site->addr, &area))
		return;
	while (from < to && (variable = data_variable(reader, &area, from, to))) {
		uint64_t start = variable->address + area.bias;

		add_variable(line, variable, area.is_tls, (int64_t)(start - line_address));
		from = MAX(from + 1, start + variable->size);
	}
}

void line_objects_add_variables(struct line_objects *line)
{
	FOR_EACH_ACCESS(access, line)
		if (access->object == NO_POSITION)
			add_variables_around(line, access);
}
