// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/ptrace/link.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
	HEADER_BYTES = 8, /* u32 kind, u32 size */
	READ_BYTES = 256 << 10,
};

void link_add(struct link *link, enum link_message kind, const void *bytes, size_t size)
{
	buffer_add_u32(&link->out, kind);
	buffer_add_u32(&link->out, size);
	if (size)
		buffer_add(&link->out, bytes, size);
}

static void drop_front(struct buffer *buffer, size_t size)
{
	buffer->size -= size;
	if (buffer->size)
		memmove(buffer->bytes, buffer->bytes + size, buffer->size);
}

void link_flush(struct link *link)
{
	if (!link_backlog(link))
		return;
	ssize_t sent = send(link->fd, link->out.bytes + link->sent, link_backlog(link),
			    MSG_DONTWAIT | MSG_NOSIGNAL);

	if (sent >= 0)
		link->sent += sent;
	else if (errno != EAGAIN && errno != EINTR)
		link->sent = link->out.size;
	if (link->sent >= link_backlog(link)) {
		drop_front(&link->out, link->sent);
		link->sent = 0;
	}
}

/* Returns whether more may be waiting. */
static bool read_some(struct link *link)
{
	ssize_t got =
		recv(link->fd, buffer_extend(&link->in, READ_BYTES), READ_BYTES, MSG_DONTWAIT);

	link->in.size -= READ_BYTES - MAX(got, 0);
	link->closed |= !got || (got < 0 && errno != EAGAIN && errno != EINTR);
	return got == READ_BYTES;
}

void link_receive(struct link *link, link_reader *take, void *context)
{
	size_t used = 0;

	while (read_some(link))
		;
	while (link->in.size - used >= HEADER_BYTES) {
		const uint8_t *header = link->in.bytes + used;
		size_t size = load_u32(header + sizeof(uint32_t));

		if (link->in.size - used - HEADER_BYTES < size)
			break;
		take(context, load_u32(header), cursor_of(header + HEADER_BYTES, size, false));
		used += HEADER_BYTES + size;
	}
	drop_front(&link->in, used);
}

bool link_take(struct cursor *body, void *item, size_t size)
{
	if (body->left < size)
		return false;
	memcpy(item, cursor_bytes(body, size), size);
	return true;
}

void link_fini(struct link *link)
{
	if (link->fd >= 0)
		close(link->fd);
	buffer_fini(&link->in);
	buffer_fini(&link->out);
}
