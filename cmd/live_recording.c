// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/live_recording.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/sockios.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "arch/arch.h"
#include "util/base/scoped.h"
#include "util/record/job.h"

/* From the recorder. Each but the last comes with a part's descriptor. */
struct live_message {
	unsigned dropped;
	bool failed;
	int command_status;
	struct error error;
	char warnings[4096]; /* new ones, each ended by a newline */
};

union descriptor_room {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(int))];
};

struct part_sender {
	int socket;
	uint64_t interval_ns, last_part_ns;
	unsigned dropped;
	struct notes notes;
};

static void move_warnings(struct notes *notes, struct live_message *message)
{
	size_t used = 0;

	ARRAY_FOR_EACH(note, &notes->list)
		if (note->level == NOTE_WARNING &&
		    used + strlen(note->text) + 1 < sizeof(message->warnings))
			used += sprintf(message->warnings + used, "%s\n", note->text);
	notes_fini(notes);
}

static bool send_message(struct part_sender *sender, struct live_message *message, int fd)
{
	union descriptor_room room = { .header = { .cmsg_len = CMSG_LEN(sizeof(fd)),
						   .cmsg_level = SOL_SOCKET,
						   .cmsg_type = SCM_RIGHTS } };
	struct msghdr header = { .msg_iov = &(struct iovec){ message, sizeof(*message) },
				 .msg_iovlen = 1,
				 .msg_control = &room,
				 .msg_controllen = fd < 0 ? 0 : sizeof(room) };

	memcpy(CMSG_DATA(&room.header), &fd, sizeof(fd));
	move_warnings(&sender->notes, message);
	message->dropped = sender->dropped;
	sender->dropped = 0;
	return sendmsg(sender->socket, &header, MSG_NOSIGNAL) >= 0;
}

static bool send_part(void *context, int part_fd, struct error *err)
{
	struct part_sender *sender = context;
	SCOPED_CLOSE int fd = part_fd;
	uint64_t now_ns = run_now_ns();
	/* The end of a recording leaves a stub, in which findings would seem to have vanished. */
	bool is_stub =
		sender->last_part_ns && now_ns - sender->last_part_ns < sender->interval_ns / 2;
	int unread = 0;

	sender->last_part_ns = now_ns;
	if (is_stub)
		return true;
	if (!ioctl(sender->socket, SIOCOUTQ, &unread) && unread) {
		sender->dropped++;
		return true;
	}
	return send_message(sender, &(struct live_message){ 0 }, fd) ||
	       error_system(err, errno, "cannot pass on the samples");
}

static bool redirect(enum command_streams streams)
{
	if (streams == STREAMS_OUTPUT_TO_STDERR)
		return dup2(STDERR_FILENO, STDOUT_FILENO) >= 0;
	if (streams == STREAMS_INHERITED)
		return true;
	SCOPED_CLOSE int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);

	return dup2(nowhere, STDIN_FILENO) >= 0 && dup2(nowhere, STDOUT_FILENO) >= 0 &&
	       dup2(nowhere, STDERR_FILENO) >= 0;
}

static void record_parts(struct part_sender *sender, struct record_request request,
			 enum command_streams streams)
{
	const struct record_job job = { &request, arch_recorders };
	SCOPED(record_outcome) outcome = { 0 };
	struct live_message last = { 0 };

	request.parts = (struct part_rules){ .interval_ns = sender->interval_ns,
					     .take = send_part,
					     .context = sender };
	if (redirect(streams))
		last.failed = !record_job_run(&job, &outcome, &sender->notes, &last.error);
	else
		last.failed =
			!error_system(&last.error, errno, "cannot redirect the command's output");
	last.command_status = outcome.command_status;
	send_message(sender, &last, -1);
}

bool live_recording_start(struct live_recording *live, const struct record_request *request,
			  uint64_t interval_ns, enum command_streams streams, struct error *err)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return error_system(err, errno, "cannot start the recorder");
	SCOPED_CLOSE int recorders_end = ends[1];
	pid_t recorder = fork();

	if (recorder > 0) {
		*live = (struct live_recording){ recorder, ends[0] };
		return true;
	}
	int errnum = errno;

	close(ends[0]);
	if (recorder < 0)
		return error_system(err, errnum, "cannot start the recorder");
	/* If the parent has died before this, sending the first part fails. */
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	record_parts(&(struct part_sender){ recorders_end, interval_ns }, *request, streams);
	_exit(0);
}

bool live_recording_next(struct live_recording *live, bool wait, struct live_part *part,
			 struct error *err)
{
	struct live_message message;
	union descriptor_room room;
	struct msghdr header = { .msg_iov = &(struct iovec){ &message, sizeof(message) },
				 .msg_iovlen = 1,
				 .msg_control = &room,
				 .msg_controllen = sizeof(room) };

	*part = (struct live_part){ -1 };
	if (live->ended)
		return true;
	ssize_t size = TEMP_FAILURE_RETRY(
		recvmsg(live->socket, &header, MSG_CMSG_CLOEXEC | (wait ? 0 : MSG_DONTWAIT)));

	if (size < 0 && errno == EAGAIN)
		return true;
	live->ended = size != sizeof(message) || !header.msg_controllen;
	if (size != sizeof(message))
		return error_set(err, "the recorder was killed");
	if (!live->ended)
		memcpy(&part->fd, CMSG_DATA(&room.header), sizeof(part->fd));
	for (char *rest = message.warnings, *line; (line = strsep(&rest, "\n")) && rest;)
		notes_warn(&live->warnings, "%s", line);
	part->dropped = message.dropped;
	live->command_status = message.command_status;
	if (message.failed)
		*err = message.error;
	return !message.failed;
}

void live_recording_fini(struct live_recording *live)
{
	if (live->recorder) {
		if (!live->ended)
			kill(live->recorder, SIGTERM);
		TEMP_FAILURE_RETRY(waitpid(live->recorder, NULL, 0));
		close(live->socket);
	}
	notes_fini(&live->warnings);
}
