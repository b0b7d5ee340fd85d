// SPDX-License-Identifier: GPL-2.0-only
/*
 * disturbed SCENE [SECONDS]
 *
 * Does what a tracer can spoil, for about half a second. It exits with 0 if all went as it does
 * untraced, and otherwise names the check that failed.
 */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define CHECK(condition) check(condition, #condition, __LINE__)

enum {
	BLOCK_BYTES = 1 << 20,
};

static double end_time;

static void check(bool holds, const char *condition, int line)
{
	if (holds)
		return;
	printf("line %d: %s (errno %d)\n", line, condition, errno);
	exit(1);
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static pthread_t start_thread(void *(*body)(void *), void *argument)
{
	pthread_t thread;

	CHECK(!pthread_create(&thread, NULL, body, argument));
	return thread;
}

static void expect_success(pid_t child)
{
	int status;

	CHECK(waitpid(child, &status, 0) == child && !status);
}

static int poller_of(int fd)
{
	int poller = epoll_create1(0);

	CHECK(!epoll_ctl(poller, EPOLL_CTL_ADD, fd, &(struct epoll_event){ .events = EPOLLIN }));
	return poller;
}

/* The thread is always about to sleep, or has just woken. */
static void short_waits(void)
{
	struct timespec moment = { 0, 20000 };
	sigset_t unsent;

	sigemptyset(&unsent);
	sigaddset(&unsent, SIGUSR2);
	while (now() < end_time)
		CHECK(sigtimedwait(&unsent, NULL, &moment) < 0 && errno == EAGAIN);
}

static void *return_ball(void *fds)
{
	int in = ((int *)fds)[0], out = ((int *)fds)[1], poller = poller_of(in);
	struct epoll_event event;
	eventfd_t ball = 1;

	while (ball == 1) {
		CHECK(epoll_wait(poller, &event, 1, -1) == 1);
		CHECK(!eventfd_read(in, &ball));
		CHECK(!eventfd_write(out, ball == 1 && now() < end_time ? 1 : 2));
	}
	return NULL;
}

static void ping_pong(void)
{
	int fds[3] = { eventfd(1, 0), eventfd(0, 0) };

	fds[2] = fds[0];
	pthread_t other = start_thread(return_ball, fds + 1);

	return_ball(fds);
	pthread_join(other, NULL);
}

/* A child that sends its parent @number every 2 ms, for ten seconds at most. */
static pid_t start_sender(int number)
{
	pid_t parent = getpid(), child = fork();

	for (int i = 0; !child && i < 5000 && !kill(parent, number); i++)
		usleep(2000);
	if (!child)
		_exit(0);
	return child;
}

static void stop_sender(pid_t sender)
{
	CHECK(!waitpid(sender, NULL, WNOHANG));
	kill(sender, SIGKILL);
	while (waitpid(sender, NULL, 0) < 0 && errno == EINTR)
		;
}

/* Each wait must end by its timeout: not before it, and although the signals keep coming. */
static void ignored_signals(void)
{
	static const int numbers[] = { SIGWINCH, SIGUSR1, SIGCONT };
	int poller = epoll_create1(0);
	struct epoll_event event;
	sigset_t none;

	sigemptyset(&none);
	signal(SIGUSR1, SIG_IGN);
	for (size_t i = 0; i < sizeof(numbers) / sizeof(*numbers); i++) {
		pid_t sender = start_sender(numbers[i]);
		double began = now();

		CHECK(epoll_wait(poller, &event, 1, 80) == 0);
		CHECK(sigtimedwait(&none, NULL, &(struct timespec){ 0, 80000000 }) < 0 &&
		      errno == EAGAIN);
		CHECK(now() - began >= 0.16);
		/* A signal may come between the start of a call and the tracer's next look. */
		for (int wait = 0; wait < 60; wait++) {
			for (began = now(); now() - began < wait * 1e-5;)
				continue;
			began = now();
			CHECK(epoll_wait(poller, &event, 1, 3) == 0 && now() - began >= 0.003);
		}
		stop_sender(sender);
	}
}

/* The signal is aimed at the start of a wait, which must not be taken for the wait before it. */
static void signals_between_waits(void)
{
	volatile bool *due =
		mmap(NULL, sizeof(*due), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t parent = getpid(), sender = fork();
	int poller = epoll_create1(0);
	struct epoll_event event;

	while (!sender && now() < end_time) {
		if (*due) {
			*due = false;
			kill(parent, SIGWINCH);
		}
	}
	if (!sender)
		_exit(0);
	for (int wait = 0; now() < end_time; wait++) {
		double began = now();

		*due = wait % 2;
		while (now() - began < wait % 64 * 1e-7)
			continue;
		CHECK(epoll_wait(poller, &event, 1, 2) == 0 && now() - began >= 0.002);
	}
	expect_success(sender);
}

/* Begun afresh at the signal, a wait takes 0.2 s at least. That may happen, but not every time. */
static void late_signal(void)
{
	int poller = epoll_create1(0), on_time = 0;
	pid_t parent = getpid();

	for (int wait = 0; wait < 50 && on_time < 4; wait++) {
		double began = now();
		pid_t sender = fork();

		if (!sender)
			_exit(usleep(80000) || kill(parent, SIGWINCH));
		/* A sample at the start of the call would tell the tracer when that was. */
		usleep(5000);
		CHECK(epoll_wait(poller, &(struct epoll_event){ 0 }, 1, 120) == 0);
		CHECK(now() - began >= 0.125);
		on_time += now() - began < 0.2;
		expect_success(sender);
	}
	CHECK(on_time == 4);
}

static volatile sig_atomic_t caught;

static void count_signal(int number)
{
	caught += number != 0;
}

/* A handler does end a wait, and each such end has its signal. */
static void handled_signals(void)
{
	int poller = epoll_create1(0);
	struct epoll_event event;

	signal(SIGUSR1, count_signal);
	pid_t sender = start_sender(SIGUSR1);

	while (now() < end_time) {
		int before = caught;

		CHECK(epoll_wait(poller, &event, 1, 5000) < 0 && errno == EINTR && caught > before);
	}
	stop_sender(sender);
}

static bool is_asleep(pid_t pid)
{
	char path[64], text[256] = "";

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	int fd = open(path, O_RDONLY);

	CHECK(read(fd, text, sizeof(text) - 1) > 0);
	close(fd);
	return strstr(text, ") S ");
}

/* A stopped child makes no progress, and its wait fails with EINTR afterwards, as signal(7) says.
 */
static void job_control(void)
{
	int done = eventfd(0, EFD_NONBLOCK), status;
	pid_t child = fork();
	eventfd_t value;

	if (!child) {
		CHECK(epoll_wait(epoll_create1(0), &(struct epoll_event){ 0 }, 1, 10000) < 0 &&
		      errno == EINTR);
		_exit(eventfd_write(done, 1));
	}
	do
		usleep(50000);
	while (!is_asleep(child));
	kill(child, SIGSTOP);
	CHECK(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
	usleep(50000);
	CHECK(eventfd_read(done, &value) && errno == EAGAIN);
	kill(child, SIGCONT);
	expect_success(child);
}

static unsigned char pattern[BLOCK_BYTES];

static void *receive_blocks(void *fd)
{
	static unsigned char block[BLOCK_BYTES];

	for (ssize_t got; (got = recv(*(int *)fd, block, BLOCK_BYTES, MSG_WAITALL));)
		CHECK(got == BLOCK_BYTES && !memcmp(block, pattern, BLOCK_BYTES));
	return NULL;
}

/* Blocking transfers are whole, with every byte once and in its place. */
static void transfers(void)
{
	struct iovec pieces[] = { { pattern, 300001 },
				  { pattern, 0 },
				  { pattern + 300001, BLOCK_BYTES - 300001 } };
	int ends[2];

	for (size_t i = 0; i < BLOCK_BYTES; i++)
		pattern[i] = i % 251;
	CHECK(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	pthread_t receiver = start_thread(receive_blocks, &ends[1]);

	while (now() < end_time) {
		CHECK(write(ends[0], pattern, BLOCK_BYTES) == BLOCK_BYTES);
		CHECK(send(ends[0], pattern, BLOCK_BYTES, 0) == BLOCK_BYTES);
		CHECK(writev(ends[0], pieces, 3) == BLOCK_BYTES);
		CHECK(sendmsg(ends[0], &(struct msghdr){ .msg_iov = pieces, .msg_iovlen = 3 }, 0) ==
		      BLOCK_BYTES);
	}
	close(ends[0]);
	pthread_join(receiver, NULL);
}

/* Devices give all that is asked for, and a pipe only what it has. */
static void reads(void)
{
	int zeros = open("/dev/zero", O_RDONLY), ends[2];

	CHECK(!pipe(ends));
	while (now() < end_time) {
		CHECK(getrandom(pattern, BLOCK_BYTES / 16, 0) == BLOCK_BYTES / 16);
		pattern[BLOCK_BYTES - 1] = 1;
		CHECK(read(zeros, pattern, BLOCK_BYTES) == BLOCK_BYTES &&
		      !pattern[BLOCK_BYTES - 1]);
		for (int i = 0; i < 100; i++)
			CHECK(write(ends[1], pattern, 4000) == 4000 &&
			      read(ends[0], pattern, 8000) == 4000);
	}
}

static _Alignas(64) volatile long line[8];

/* With a reader that is slow and a writer that is not, the line is sure to be watched. */
static void *use_line(void *writes)
{
	struct sigaction action;
	sigset_t mask;

	sigfillset(&mask);
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	for (double sweep_time = 0; now() < end_time;) {
		/* A watchpoint that was left behind on an unused word must go off too. */
		if (now() > sweep_time) {
			for (size_t word = 0; word < sizeof(line) / sizeof(*line); word++)
				line[word] = 0;
			sweep_time = now() + 0.01;
		}
		for (long i = 0; i < 200000; i++) {
			if (writes)
				line[1] = i;
			for (volatile int pause = 0; writes && pause < 20; pause++)
				;
			(void)line[!!writes];
		}
		CHECK(!pthread_sigmask(SIG_SETMASK, NULL, &mask) && sigismember(&mask, SIGTRAP));
		CHECK(!sigaction(SIGTRAP, NULL, &action) && action.sa_handler == count_signal);
	}
	return NULL;
}

/* Hits reach no handler and change no mask, and the program's own SIGTRAP still arrives. */
static void watched(void)
{
	signal(SIGTRAP, count_signal);
	pthread_t reader = start_thread(use_line, NULL), writer = start_thread(use_line, &end_time);

	pthread_join(reader, NULL);
	pthread_join(writer, NULL);
	CHECK(!caught && !raise(SIGTRAP) && caught == 1);
}

static void *exec_true(void *unused)
{
	execl("/proc/thread-self/exe", "disturbed", "nothing", NULL);
	CHECK(false);
	return unused;
}

static void *spin(void *unused)
{
	while (now() < end_time)
		;
	return unused;
}

/* Processes that end in every way, some while their threads are being sampled. */
static void births_and_deaths(void)
{
	for (int round = 0; round < 4 || now() < end_time; round++) {
		pid_t child = fork();

		if (child) {
			expect_success(child);
			continue;
		}
		end_time = now() + 0.003;
		start_thread(spin, NULL);
		if (round % 4 == 0)
			pthread_exit(NULL);
		if (round % 4 == 1)
			pthread_join(start_thread(exec_true, NULL), NULL);
		if (round % 4 == 2)
			spin(NULL);
		_exit(0);
	}
}

static void nothing(void)
{
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {
		{ "short_waits", short_waits },
		{ "ping_pong", ping_pong },
		{ "ignored_signals", ignored_signals },
		{ "signals_between_waits", signals_between_waits },
		{ "late_signal", late_signal },
		{ "handled_signals", handled_signals },
		{ "job_control", job_control },
		{ "transfers", transfers },
		{ "reads", reads },
		{ "watched", watched },
		{ "births_and_deaths", births_and_deaths },
		{ "nothing", nothing },
	};

	end_time = now() + (argc > 2 ? strtod(argv[2], NULL) : 0.5);
	for (size_t i = 0; argc > 1 && i < sizeof(scenes) / sizeof(*scenes); i++) {
		if (!strcmp(argv[1], scenes[i].name)) {
			scenes[i].play();
			return 0;
		}
	}
	return 2;
}
