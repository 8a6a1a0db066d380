"""Ctrl-C stops the program even while it is inside a long library call."""

import os
import signal
import socket
import threading
import time

INTERRUPTED = 130
STOPPED = "firth: stopped. Finished jobs are kept, and the same command goes on from there."
GRACE_SECONDS = 1.2
_SHOW_CURSOR = "\x1b[?25h\n"


def exit_soon_after_interrupt() -> None:
    """Python raises KeyboardInterrupt only between calls. Files are renamed into place, so a hard exit harms none."""
    ours, theirs = socket.socketpair()
    theirs.setblocking(False)
    signal.set_wakeup_fd(theirs.detach())

    def watch() -> None:
        while ours.recv(1) != bytes([signal.SIGINT]):
            pass
        time.sleep(GRACE_SECONDS)
        cursor = _SHOW_CURSOR if os.isatty(2) else ""
        os.write(2, f"{cursor}{STOPPED}\n".encode())
        os._exit(INTERRUPTED)

    threading.Thread(target=watch, daemon=True).start()
