# SPDX-License-Identifier: GPL-2.0-only
"""A shell in a private tmux: keys go in, screens come out."""
import os
import shlex
import shutil
import tempfile
import time

from harness import MEMPROF, run

PROMPT = "ready$"


class Terminal:
    def __init__(self, folder, columns=80, rows=24, **environment):
        # A socket's path must be short, so it does not go in the test's folder.
        self.private = tempfile.mkdtemp(prefix="memprof-")
        variables = {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8", "PS1": PROMPT + " ",
                     "HOME": folder, "PATH": f"{MEMPROF.parent}:{os.environ['PATH']}",
                     **{key: value for key, value in os.environ.items() if "SAN_OPTIONS" in key},
                     **environment}
        shell = ["env", "-i", *(f"{key}={value}" for key, value in variables.items()),
                 "bash", "--norc", "--noediting", "+o", "history"]
        self.tmux("new-session", "-d", "-x", columns, "-y", rows, "-c", folder,
                  "exec " + shlex.join(shell), ";", "set", "status", "off")
        self.resize(columns, rows)
        self.wait(PROMPT)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.tmux("kill-server")
        shutil.rmtree(self.private)

    def tmux(self, *words):
        return run("tmux", "-u", "-f", os.devnull, "-S", f"{self.private}/tmux", *words).stdout

    def screen(self, colours=False):
        return self.tmux("capture-pane", "-p", *(["-e", "-N"] if colours else []))

    def ask(self, name):
        """One of tmux's format variables, such as alternate_on."""
        return self.tmux("display-message", "-p", "#{%s}" % name).strip()

    def wait(self, *wanted):
        """The first screen that has all the texts, and satisfies all the functions."""
        deadline = time.monotonic() + 60
        while True:
            screen = self.screen()
            if all(each(screen) if callable(each) else each in screen for each in wanted):
                return screen
            assert time.monotonic() < deadline, f"no {wanted} in:\n{screen}"
            time.sleep(0.005)

    def press(self, keys, *wanted):
        """Send keys, named as by tmux and parted by spaces, and wait for a screen."""
        self.tmux("send-keys", *keys.split())
        return self.wait(*wanted)

    def type(self, text, *wanted):
        self.tmux("send-keys", "-l", text)
        return self.wait(*wanted)

    def enter(self, command, *wanted):
        return self.type(command + "\n", *wanted)

    def click(self, row, column, *wanted, button=0):
        at = f"\033[<{button};{column + 1};{row + 1}"
        return self.type(f"{at}M" + (f"{at}m" if button == 0 else ""), *wanted)

    def resize(self, columns, rows):
        self.tmux("resize-window", "-x", columns, "-y", rows)
