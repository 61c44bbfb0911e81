"""Drives the program on a pseudo-terminal, as a person at a keyboard would."""
import os
import select
import subprocess
import termios

from support.program import PROGRAM
from support.servers import wait_until

PASSPHRASE = " ".join(["correct", "horse"])
PROMPT_SECONDS = 60


class Terminal:
    """The program in a session of its own, with a terminal that it controls."""

    def __init__(self, sluice, *args, env=None, prefix=()):
        self.keyboard, device = os.openpty()
        self.process = subprocess.Popen(
            [*prefix, "setsid", "--ctty", "--wait", PROGRAM, *args], stdin=device, stdout=device,
            stderr=device, cwd=sluice.cwd, env={**sluice.env, "NO_COLOR": "1", **(env or {})})
        os.close(device)
        self.screen = ""
        self.seen = 0

    def read_more(self):
        assert select.select([self.keyboard], [], [], PROMPT_SECONDS)[0], self.screen
        try:
            data = os.read(self.keyboard, 1 << 16)
        except OSError:  # the other side has closed
            data = b""
        self.screen += data.decode(errors="replace")
        return bool(data)

    def expect(self, text):
        while text not in self.screen[self.seen:]:
            assert self.read_more(), f"no {text!r} in: {self.screen}"
        self.seen = self.screen.index(text, self.seen) + len(text)

    def type(self, text):
        os.write(self.keyboard, text.encode())

    def answer(self, prompt, line):
        self.expect(prompt)
        self.type(line + "\n")

    def edit(self, prompt, keys):
        """Answers a line editor, which shows its prompt just before it starts to take single keys.
        A Ctrl-D typed in between would be lost."""
        self.expect(prompt)
        assert wait_until(lambda: not termios.tcgetattr(self.keyboard)[3] & termios.ICANON,
                          PROMPT_SECONDS)
        self.type(keys + "\n")

    def finish(self, status=0):
        """Waits for the end, asserts the exit status and returns all that was shown."""
        while self.read_more():
            pass
        os.close(self.keyboard)
        assert self.process.wait() == status, self.screen
        return self.screen


def with_passphrases(sluice, args, passphrases, status=0, **options):
    terminal = Terminal(sluice, *args, **options)
    for passphrase in passphrases:
        terminal.expect("Enter ")
        terminal.answer("passphrase", passphrase)
        terminal.expect("\n")
    return terminal.finish(status)


def add_approver(sluice, *args):
    """Makes the first approver, whose key opens with PASSPHRASE."""
    return with_passphrases(sluice, ["approver", "add", *args], [PASSPHRASE] * 2)


def approve(sluice, request, **options):
    return with_passphrases(sluice, ["approve", request], [PASSPHRASE], **options)
