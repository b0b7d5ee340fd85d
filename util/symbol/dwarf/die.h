// SPDX-License-Identifier: GPL-2.0-only
/* Reading one DWARF entry. Attributes are also sought in what the entry completes or inlines. */
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdbool.h>

#include "util/base/arena.h"
#include "util/view/line_data.h"

enum {
	/* Deeper nesting than this is damage or a cycle. */
	DIE_MAX_DEPTH = 100
};

/* Declares @child and steps it through the children of @parent. */
#define DIE_FOR_EACH_CHILD(child, parent)                                                          \
	for (Dwarf_Die child##_entry, *(child) = die_first_child((parent), &child##_entry); child; \
	     (child) = die_next_sibling(child))

Dwarf_Die *die_first_child(Dwarf_Die *parent, Dwarf_Die *child);
Dwarf_Die *die_next_sibling(Dwarf_Die *die);

bool die_has(Dwarf_Die *die, unsigned attribute);
/* @otherwise if the attribute is missing or no constant. */
uint64_t die_number(Dwarf_Die *die, unsigned attribute, uint64_t otherwise);
/* These return NULL if the attribute is missing. */
const char *die_text(Dwarf_Die *die, unsigned attribute);
Dwarf_Die *die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target);
const char *die_linkage_name(Dwarf_Die *die);

/* An attribute of @die itself that holds an expression, ready for dwarf_getlocation(); or NULL. */
Dwarf_Attribute *die_location(Dwarf_Die *die, unsigned attribute, Dwarf_Attribute *found);

/* The entry of its type, which may be in a type unit; or NULL. */
Dwarf_Die *die_type(Dwarf_Die *die, Dwarf_Die *type);

/* The same, behind its typedefs and qualifiers. */
Dwarf_Die *die_peel_type(Dwarf_Die *die, Dwarf_Die *type);

/* The root of the unit that gives @die its @attribute, else of its own unit. */
Dwarf_Die *die_unit_of(Dwarf_Die *die, unsigned attribute, Dwarf_Die *root);

/* The size in bytes of the unit whose root entry is @root. */
uint64_t die_unit_size(Dwarf_Die *root);

/* The alignment that the source asked for, else @otherwise. */
uint32_t die_alignment(Dwarf_Die *die, uint32_t otherwise);

/* The source file that @attribute (DW_AT_decl_file or DW_AT_call_file) names, or NULL. */
const char *die_file(Dwarf_Die *die, unsigned attribute);

/* "server.c:31", or NULL. */
const char *declaration_site_text(struct declaration_site site, struct arena *arena);

/* The language of the unit that holds @die, else @otherwise. */
enum source_language die_language(Dwarf_Die *die, enum source_language otherwise);
