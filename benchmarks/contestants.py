"""One timed contestant, in its own process: `python -m benchmarks.contestants NAME JSON LIMIT`.

NAME is a module here and a function in it. A contestant
prepares, warms up, and returns the call to time and a check of that call's answer.
Its imports are local, since gtml and its peers live in different environments.
"""

import json
import pkgutil
import signal
import sys
import time


def best_time(call, verify, give_up_after, patience):
    """The least of several runs, or None if an answer is wrong. SIGALRM ends a hopeless run."""
    times = []
    while len(times) < 20 and sum(times) < patience:
        signal.setitimer(signal.ITIMER_REAL, 0 if times else give_up_after)
        start = time.perf_counter()
        answer = call()
        times.append(time.perf_counter() - start)
        signal.setitimer(signal.ITIMER_REAL, 0)
        if not verify(answer):
            return None
    return min(times)


if __name__ == "__main__":
    name, arguments, limit = sys.argv[1:]
    contestant = pkgutil.resolve_name(f"benchmarks.{name}")
    work = json.loads(arguments)
    patience = work.pop("patience", 5)
    print(json.dumps(best_time(*contestant(**work), float(limit), patience)))
