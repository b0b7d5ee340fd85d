// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/run/control.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "util/base/scoped.h"

struct control {
	const char *channels;
	int commands_fd, acks_fd; /* -1 for none */
	char line[64]; /* longer ones are cut, and so are no command */
	size_t length;
	bool has_warned;
};

/* A FIFO is opened both ways, so that it neither waits for the other side nor ends with it. */
static bool open_channel(int *fd, const char *name, bool is_fifo, struct error *err)
{
	struct stat status;
	char *end;
	long number = strtol(name, &end, 10);

	if (!is_fifo && (end == name || *end || number < 0 || number > INT32_MAX))
		return error_usage(err, "--control: '%s' is not the number of a descriptor", name);
	if (is_fifo && !stat(name, &status) && !S_ISFIFO(status.st_mode)) {
		error_set(err, "--control: %s is not a FIFO", name);
		return error_remedy(err, "make one with mkfifo");
	}
	*fd = is_fifo ? open(name, O_RDWR | O_NONBLOCK | O_CLOEXEC) :
			fcntl((int)number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	return *fd >= 0 || error_system(err, errno, "--control: cannot open %s%s",
					is_fifo ? "" : "descriptor ", name);
}

static bool open_channels(void *self, struct run *run UNUSED, struct error *err)
{
	struct control *control = self;
	SCOPED_FREE char *kind = xstrdup(control->channels);
	char *acks = kind;

	strsep(&acks, ":");
	const char *commands = strsep(&acks, ",");
	bool is_fifo = !strcmp(kind, "fifo");

	if (!commands || (!is_fifo && strcmp(kind, "fd") != 0))
		return error_usage(err,
				   "--control takes fifo:COMMANDS[,ACKS] or fd:COMMANDS[,ACKS]");
	return open_channel(&control->commands_fd, commands, is_fifo, err) &&
	       (!acks || open_channel(&control->acks_fd, acks, is_fifo, err));
}

static void list_descriptors(void *self, struct poll_list *list)
{
	ARRAY_PUSH(&list->fds, (struct pollfd){ ((struct control *)self)->commands_fd, POLLIN });
}

/* Even an unknown command is acknowledged, so that its sender does not wait for ever. */
static void obey(struct control *control, struct run *run, const char *command)
{
	static const char ack[] = "ack\n"; /* perf sends the NUL too, and programs wait for it */
	struct pollfd room = { control->acks_fd, POLLOUT };

	if (!strcmp(command, "enable") || !strcmp(command, "disable")) {
		run_enable_sampling(run, *command == 'e');
	} else if (!strcmp(command, "stop")) {
		run_end(run);
	} else if (strcmp(command, "ping") != 0 && !control->has_warned) {
		notes_warn(run_notes(run),
			   "--control ignored '%s': it takes enable, disable, stop and ping.",
			   command);
		control->has_warned = true;
	}
	if (control->acks_fd >= 0 &&
	    (poll(&room, 1, 0) != 1 || write(room.fd, ack, sizeof(ack)) < 0))
		notes_warn(run_notes(run), "--control could not write an acknowledgement.");
}

static void take_byte(struct control *control, struct run *run, char byte)
{
	if (byte && byte != '\n' && byte != '\r') {
		if (control->length < sizeof(control->line) - 1)
			control->line[control->length++] = byte;
	} else if (control->length) {
		control->line[control->length] = '\0';
		control->length = 0;
		obey(control, run, control->line);
	}
}

static void wake(void *self, struct run *run, const struct pollfd *own)
{
	struct control *control = self;
	char bytes[4096];

	if (!own->revents)
		return;
	ssize_t size = read(control->commands_fd, bytes, sizeof(bytes));

	if (!size || (size < 0 && errno != EAGAIN)) {
		close(control->commands_fd);
		control->commands_fd = -1;
	}
	for (ssize_t i = 0; i < size; i++)
		take_byte(control, run, bytes[i]);
	/* As in perf, the last command of a write needs no newline. */
	if (size < (ssize_t)sizeof(bytes))
		take_byte(control, run, '\n');
}

static void control_free(void *self)
{
	struct control *control = self;

	scoped_close(&control->commands_fd);
	scoped_close(&control->acks_fd);
	free(control);
}

struct run_hook control_hook(const char *channels)
{
	struct control *control = xcalloc(1, sizeof(*control));

	*control = (struct control){ channels, -1, -1 };
	return (struct run_hook){ .self = control,
				  .prepare = open_channels,
				  .list_descriptors = list_descriptors,
				  .wake = wake,
				  .free = control_free };
}
