// SPDX-License-Identifier: GPL-2.0-only
#include "util/fix/syntax.h"

#include <assert.h>
#include <errno.h>
#include <libgen.h>

#include "util/base/scoped.h"
#include "util/symbol/store/loaded_library.h"

#define MODULE_NAME "memprof-parsers.so"

/* It lies beside the program where that was built, and in ../lib/memprof once installed. */
static void *open_module(struct error *err)
{
	SCOPED_FREE char *program = realpath("/proc/self/exe", NULL);

	if (!program) {
		error_system(err, errno, "cannot tell where memprof is installed");
		return NULL;
	}
	const char *folder = dirname(program);
	SCOPED_FREE char *built = xasprintf("%s/" MODULE_NAME, folder);
	SCOPED_FREE char *installed = xasprintf("%s/../lib/memprof/" MODULE_NAME, folder);
	void *module = dlopen(access(built, F_OK) ? installed : built, RTLD_NOW);

	if (!module) {
		error_system(err, ELIBACC, "cannot load the source parsers (%s)", dlerror());
		error_remedy(err, "install libtree-sitter, and build memprof without NO_PARSERS");
	}
	return module;
}

struct tree_builder {
	struct source_text *file;
	struct arena *arena;
	struct syntax_node *latest;
	uint32_t depth; /* of @latest */
};

static void add_node(void *context, const struct parsed_node *parsed)
{
	struct tree_builder *builder = context;
	struct syntax_node *node = ARENA_NEW(builder->arena, struct syntax_node, 1);
	struct syntax_node *earlier = builder->latest;

	assert(parsed->start <= parsed->end && parsed->end <= builder->file->size);
	*node = (struct syntax_node){ parsed->kind, parsed->field,    parsed->start, parsed->end,
				      parsed->line, parsed->is_named, builder->file };
	if (!earlier) {
		builder->file->root = node;
	} else if (parsed->depth > builder->depth) {
		node->parent = earlier;
		earlier->child = node;
	} else {
		for (uint32_t depth = builder->depth; depth > parsed->depth; depth--)
			earlier = earlier->parent;
		node->parent = earlier->parent;
		node->previous = earlier;
		earlier->next = node;
	}
	builder->latest = node;
	builder->depth = parsed->depth;
}

bool syntax_parse(struct source_text *file, enum grammar grammar, struct arena *arena,
		  struct error *err)
{
	/* Never closed: the trees point to its strings. */
	void *module = open_module(err);
	struct tree_builder builder = { file, arena };

	if (!module)
		return false;
	__auto_type parse = LIBRARY_FUNCTION(module, memprof_parse);

	return (parse && parse(grammar, file->bytes, file->size, add_node, &builder)) ||
	       error_set(err, "%s cannot be parsed", file->path);
}

bool word_is_among(const char *word, size_t length, const char *words)
{
	while (*words) {
		size_t candidate = strcspn(words, " ");

		if (candidate == length && !memcmp(words, word, length))
			return true;
		words += candidate + (words[candidate] == ' ');
	}
	return false;
}

bool node_is(const struct syntax_node *node, const char *kinds)
{
	return node && word_is_among(node->kind, strlen(node->kind), kinds);
}

bool node_says(const struct syntax_node *node, const char *texts)
{
	return node && word_is_among(node_text(node), node->end - node->start, texts);
}

bool node_same_text(const struct syntax_node *a, const struct syntax_node *b)
{
	return a && b && a->end - a->start == b->end - b->start &&
	       !memcmp(node_text(a), node_text(b), a->end - a->start);
}

bool node_mentions(const struct syntax_node *node, const char *part)
{
	size_t length = strlen(part);

	for (uint32_t at = node ? node->start : 0; node && at + length <= node->end; at++)
		if (!strncasecmp(node->file->bytes + at, part, length))
			return true;
	return false;
}

bool node_has_role(const struct syntax_node *node, const char *field)
{
	return node && node->field && !strcmp(node->field, field);
}

const struct syntax_node *node_field(const struct syntax_node *node, const char *field)
{
	const struct syntax_node *child = node ? node->child : NULL;

	while (child && !node_has_role(child, field))
		child = child->next;
	return child;
}

const struct syntax_node *node_child(const struct syntax_node *node, const char *kinds)
{
	const struct syntax_node *child = node ? node->child : NULL;

	while (child && !node_is(child, kinds))
		child = child->next;
	return child;
}

static const struct syntax_node *first_with_name(const struct syntax_node *node)
{
	while (node && (!node->is_named || node_is(node, "comment line_comment block_comment")))
		node = node->next;
	return node;
}

const struct syntax_node *node_first(const struct syntax_node *node)
{
	return node ? first_with_name(node->child) : NULL;
}

const struct syntax_node *node_next(const struct syntax_node *node)
{
	return node ? first_with_name(node->next) : NULL;
}

const struct syntax_node *node_last(const struct syntax_node *node)
{
	const struct syntax_node *last = NULL;

	FOR_EACH_CHILD(child, node)
		last = child;
	return last;
}

const struct syntax_node *node_ancestor(const struct syntax_node *node, const char *kinds)
{
	const struct syntax_node *above = node ? node->parent : NULL;

	while (above && !node_is(above, kinds))
		above = above->parent;
	return above;
}

const struct syntax_node *node_walk(const struct syntax_node *node, const struct syntax_node *top)
{
	if (node->child)
		return node->child;
	while (node != top && !node->next)
		node = node->parent;
	return node == top ? NULL : node->next;
}
