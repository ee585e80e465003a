"""On a worker's PYTHONPATH, this makes a run misbehave as it opens a data file of some name."""

import os
import signal
import sys
import time
from pathlib import Path


def misbehave(event, arguments):
    if event != "open" or not str(arguments[0]).endswith(".csv"):
        return
    path = Path(arguments[0])
    if path.name == "crash.csv":
        os.kill(os.getpid(), signal.SIGKILL)
    if path.name == "crash-once.csv" and not path.with_name("crashed").exists():
        path.with_name("crashed").touch()
        os.kill(os.getpid(), signal.SIGKILL)
    if path.name == "chatty.csv":
        os.write(1, b"a library's warning\n")
    if path.name == "bug.csv":
        raise ZeroDivisionError("planted")
    if path.name == "held.csv":
        path.with_name(f"holding-{os.getpid()}").touch()
        while not path.with_name("go").exists():
            time.sleep(0.02)


# pytest imports this file too, and a client reads the data files: neither may come to harm.
if __name__ == "sitecustomize" and "gtml_cli" not in sys.orig_argv:
    sys.addaudithook(misbehave)
