import os
import signal
import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient

pytestmark = pytest.mark.slow

AT_ONCE = "from ladder_audit import progress; progress.DELAY = 0\n"
COMMAND = "from ladder_audit.cli import main; main()"
AUDIT = ("audit", "sample_data/netchess", "--rules", "netchess", "--select", "refused-challenge")
posix = pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal and signals")


def is_wiped(drawn):
    """Whether nothing is left to see, when each carriage return starts the line again."""
    line = ""
    for part in drawn.split("\r"):
        line = part + line[len(part) :]
    return "\n" not in drawn and not line.strip()


@posix
def test_a_terminal_gets_a_bar_that_is_wiped_and_a_pipe_gets_nothing():
    command = [sys.executable, "-c", AT_ONCE + COMMAND, *AUDIT]
    piped, (screen, terminal) = subprocess.run(command, capture_output=True), os.openpty()
    pytest.importorskip("termios").tcsetwinsize(terminal, (24, 80))
    shown = subprocess.run(command, stdout=subprocess.PIPE, stderr=terminal)
    os.set_blocking(screen, False)
    with os.fdopen(screen, "rb") as written:
        drawn = written.read().decode()
    os.close(terminal)
    assert all(words in drawn for words in ("0% reading", "replaying", "checking"))
    assert is_wiped(drawn)
    assert (piped.stderr, piped.stdout) == (b"", shown.stdout)


def test_a_notebook_gets_a_bar_that_is_wiped():
    cell = nbformat.v4.new_code_cell(AT_ONCE + "import ladder_audit as la; log = la.sample('netchess')")
    client, seen = NotebookClient(nbformat.v4.new_notebook(cells=[cell])), []
    process = client.process_message
    client.process_message = lambda message, *more: seen.append(str(message["content"])) or process(message, *more)
    outputs = client.execute().cells[0].outputs
    assert any("% reading" in content for content in seen)
    assert is_wiped("".join(output.text for output in outputs))
    assert {output.name for output in outputs} == {"stdout"}


@posix
def test_ctrl_c_is_heard_between_chunks_of_a_replay():
    interrupted = (
        "import os, signal; from ladder_audit.engine import runner; call = runner.call; runner.CHUNK = 10\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "runner.call = lambda *given: (print('chunk'), call(*given), os.kill(os.getpid(), signal.SIGINT))\n"
    )
    done = subprocess.run([sys.executable, "-c", interrupted + COMMAND, *AUDIT], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.strip()) == (128 + signal.SIGINT, "chunk\n", "")
