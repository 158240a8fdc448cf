"""Asks another program a list of questions, and outlives whatever it does about them."""

import json
import os
import signal
import subprocess
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO, Any

from exactperc.errors import InputError, printable, quoted
from exactperc.files.cleanup import cleaning_up

REPLY_BYTES = 2**20
AFTERWARDS = "(after the last case)"

Message = dict[str, Any]


class _Stopped(Exception):
    """The program ended badly. The message says how."""


def ask(command: Sequence[str], requests: list[Message], timeout: float) -> dict[str, Message]:
    """The reply for each id. Where the program gave none that is usable, a "fault" says why."""
    unanswered = {request["id"] for request in requests}
    replies: dict[str, Message] = {}
    # A fault belongs to the first case that has no reply yet.
    waiting = (request["id"] for request in requests if request["id"] not in replies)
    try:
        with closing(_lines(command, requests, timeout)) as lines:
            for line in lines:
                reply = _parse(line)
                if isinstance(reply.get("refused"), str):
                    raise InputError(printable(reply["refused"][:500]))
                if isinstance(id := reply.get("id"), str) and id in unanswered:
                    unanswered.remove(id)
                    replies.setdefault(id, {k: reply[k] for k in reply.keys() & {"value", "error"}})
                elif line.strip():
                    shown = quoted(line.strip().decode(errors="replace"))
                    fault = f"wrote {shown}, which is no JSON reply to a waiting case"
                    replies.setdefault(next(waiting, AFTERWARDS), {"fault": fault})
        if missed := next(waiting, None):
            replies[missed] = {"fault": "ended without a reply"}
    except _Stopped as stop:
        replies.setdefault(next(waiting, AFTERWARDS), {"fault": str(stop)})
    return replies | {id: {"fault": "did not get this far"} for id in waiting}


def _parse(line: bytes) -> Message:
    try:
        reply = json.loads(line, parse_int=str)  # As text, an integer of any length stays exact.
    except (ValueError, RecursionError):
        return {}
    return reply if isinstance(reply, dict) else {}


def _lines(
    command: Sequence[str], requests: list[Message], timeout: float
) -> Generator[bytes, None, None]:
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True)
    except OSError as error:
        raise InputError(f"cannot run {quoted(command[0])}: {error.strerror}") from None
    lines: SimpleQueue[bytes] = SimpleQueue()
    most = 2 * len(requests) + 10
    try:
        with cleaning_up(lambda: _kill(process)):
            # All the cases go at once, so a program that buffers its replies cannot stall.
            Thread(target=_write, args=(process.stdin, requests), daemon=True).start()
            Thread(target=_read, args=(process.stdout, lines, most), daemon=True).start()
            for _ in range(most):
                if not (line := lines.get(timeout=timeout)):
                    break
                if len(line) > REPLY_BYTES:
                    raise _Stopped(f"wrote a line of more than {REPLY_BYTES:,} bytes")
                yield line
            else:
                raise _Stopped("wrote far more lines than there are cases")
            if status := process.wait(timeout):
                how = f"on signal {-status}" if status < 0 else f"with exit status {status}"
                raise _Stopped(f"ended {how}")
    except (Empty, subprocess.TimeoutExpired):
        raise _Stopped(f"neither replied nor ended within {timeout:g} s") from None
    finally:
        process.wait()


def _kill(process: "subprocess.Popen[bytes]") -> None:
    if os.name == "posix":  # Its children go with it.
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()


def _write(stream: IO[bytes], requests: list[Message]) -> None:
    with suppress(OSError), stream:
        stream.writelines(f"{json.dumps(request)}\n".encode() for request in requests)


def _read(stream: IO[bytes], lines: "SimpleQueue[bytes]", most: int) -> None:
    with stream:
        for _ in range(most):
            lines.put(line := stream.readline(REPLY_BYTES + 1))
            if not 0 < len(line) <= REPLY_BYTES:
                return
