// SPDX-License-Identifier: GPL-2.0-only
#include "util/heap/ownership.h"

#include "util/base/scoped.h"
#include "util/heap/heap_section.h"
#include "util/heap/slab.h"
#include "util/perfdata/extensions/extension.h"

/* A longer chain of parents can only be a cycle in a damaged file. */
enum {
	MAX_ANCESTORS = 256
};

struct block_history {
	bool loaded, recorded;
	struct block_table table;
	uint32_t *image_owners;
};

struct ownership {
	struct recording *recording;
	struct block_history heap, slab;
};

struct owned_block {
	const struct heap_block *block; /* NULL if unknown */
	uint32_t owner;
};

struct ownership *ownership_new(struct recording *recording)
{
	struct ownership *ownership = xcalloc(1, sizeof(*ownership));

	ownership->recording = recording;
	return ownership;
}

void ownership_free(struct ownership *ownership)
{
	if (!ownership)
		return;
	block_table_fini(&ownership->heap.table);
	block_table_fini(&ownership->slab.table);
	free(ownership->heap.image_owners);
	free(ownership);
}

static void load_heap(struct block_history *heap, const struct recording *recording)
{
	SCOPED(buffer) body = { 0 };

	if (!extension_read(&recording->file, EXTENSION_HEAP, HEAP_SECTION_VERSION, &body,
			    recording->notes))
		return;
	heap->recorded = heap_section_decode(&heap->table, cursor_of(body.bytes, body.size, false));
	if (!heap->recorded)
		notes_warn(recording->notes,
			   "The recording's heap data is damaged, so no allocation is named.");
	block_table_explain_gaps(&heap->table, "heap blocks", recording->notes);
	heap->image_owners = xcalloc(heap->table.images.count + 1, sizeof(*heap->image_owners));
	for (size_t i = 0; i < heap->table.images.count; i++) {
		const struct block_image *image = &heap->table.images.items[i];
		const struct task *task =
			timeline_task(recording->machine.timeline, image->pid, image->from_ns);

		heap->image_owners[i] = task ? task->owner : OWNER_UNKNOWN;
	}
}

static void load_slab(struct block_history *slab, struct recording *recording)
{
	struct error err;

	if (!slab_read(&slab->table, recording, &err))
		notes_warn(recording->notes, "No slab object is named: %s.", err.text);
	slab->recorded = slab->table.images.count;
	block_table_explain_gaps(&slab->table, "slab objects", recording->notes);
}

static bool load(struct ownership *ownership, struct block_history *history)
{
	if (!history->loaded && history == &ownership->slab)
		load_slab(history, ownership->recording);
	else if (!history->loaded)
		load_heap(history, ownership->recording);
	history->loaded = true;
	return history->recorded;
}

bool ownership_load(struct ownership *ownership)
{
	bool has_heap = load(ownership, &ownership->heap);

	return load(ownership, &ownership->slab) || has_heap;
}

static const struct heap_block *find_own(const struct block_history *heap, uint32_t owner,
					 uint64_t addr, uint64_t time_ns)
{
	const struct heap_block *block = NULL;

	for (size_t i = 0; !block && i < heap->table.images.count; i++)
		if (heap->image_owners[i] == owner)
			block = block_table_find(&heap->table, i, addr, time_ns);
	return block;
}

static bool gave_up(const struct block_history *heap, uint32_t owner, uint64_t addr,
		    uint64_t time_ns)
{
	for (size_t i = 0; i < heap->table.images.count; i++)
		if (heap->image_owners[i] == owner &&
		    block_table_disowned(&heap->table, i, addr, time_ns))
			return true;
	return false;
}

/* A child has what its parent had at the fork, until it frees that. */
static struct owned_block find_own_or_inherited(const struct ownership *ownership, uint32_t owner,
						uint64_t addr, uint64_t time_ns,
						unsigned generation)
{
	const struct block_history *heap = &ownership->heap;

	if (owner == OWNER_UNKNOWN || owner == OWNER_KERNEL || generation == MAX_ANCESTORS)
		return (struct owned_block){ 0 };
	struct owned_block owned = { find_own(heap, owner, addr, time_ns), owner };
	const struct owner *child = timeline_owner(ownership->recording->machine.timeline, owner);

	if (owned.block && time_ns == TIME_UNKNOWN &&
	    find_own_or_inherited(ownership, child->parent, addr, child->from_ns, generation + 1)
		    .block)
		return (struct owned_block){ 0 };
	if (owned.block || gave_up(heap, owner, addr, time_ns) ||
	    (heap->table.cut_off_ns && time_ns >= heap->table.cut_off_ns))
		return owned;
	owned = find_own_or_inherited(ownership, child->parent, addr, child->from_ns,
				      generation + 1);
	if (owned.block && gave_up(heap, owner, owned.block->start, time_ns))
		owned.block = NULL;
	return owned;
}

static struct owned_block find_block(const struct ownership *ownership, uint32_t owner,
				     uint64_t addr, uint64_t time_ns)
{
	if (owner == OWNER_KERNEL)
		return (struct owned_block){
			block_table_find(&ownership->slab.table, 0, addr, time_ns), owner
		};
	return find_own_or_inherited(ownership, owner, addr, time_ns, 0);
}

static uint64_t time_held(const struct heap_block *block, uint64_t first_ns, uint64_t last_ns)
{
	uint64_t from_ns = MAX(block->from_ns, first_ns), until_ns = MIN(block->until_ns, last_ns);

	return until_ns > from_ns ? until_ns - from_ns : 0;
}

static void note_if_untracked(const struct ownership *ownership, uint32_t owner)
{
	const struct block_history *heap = &ownership->heap;

	if (owner == OWNER_KERNEL || owner == OWNER_UNKNOWN)
		return;
	const struct owner *process = timeline_owner(ownership->recording->machine.timeline, owner);

	for (size_t i = 0; i < heap->table.images.count; i++)
		if (heap->image_owners[i] == owner)
			return;
	if (process->parent == OWNER_UNKNOWN)
		notes_remark(ownership->recording->notes,
			     "Process %d has no allocation sites: --heap does not reach a program "
			     "that is statically linked, setuid, or started without LD_PRELOAD.",
			     process->pid);
}

bool ownership_find(struct ownership *ownership, uint32_t owner, uint64_t addr, uint64_t first_ns,
		    uint64_t last_ns, struct allocation *found)
{
	struct block_history *history = owner == OWNER_KERNEL ? &ownership->slab : &ownership->heap;

	if (!load(ownership, history))
		return false;
	struct owned_block owned = find_block(ownership, owner, addr, first_ns);
	struct owned_block last = find_block(ownership, owner, addr, last_ns);

	if (!owned.block || (last.block && time_held(last.block, first_ns, last_ns) >
						   time_held(owned.block, first_ns, last_ns)))
		owned = last;
	if (!owned.block) {
		note_if_untracked(ownership, owner);
		return false;
	}
	const struct block_site *site = &history->table.sites.items[owned.block->site];

	*found = (struct allocation){ .kind = site->kind,
				      .start = owned.block->start,
				      .size = owned.block->size,
				      .from_ns = owned.block->from_ns,
				      .until_ns = owned.block->until_ns,
				      .owner = owned.owner,
				      .returns = &history->table.returns.items[site->first],
				      .depth = site->depth };
	return true;
}
