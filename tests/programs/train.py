"""A Numba script that prompts, warns, forks workers, and saves its work on Ctrl-C."""

import logging
import multiprocessing
import os
import subprocess
import sys
import time
import warnings
from pathlib import Path

import numba  # type: ignore[import-not-found,import-untyped,unused-ignore]


def twice(number):  # type: ignore[no-untyped-def]
    return number + number


def work(number: int) -> None:
    print(f"worker {number} starts", file=sys.stderr)
    Path(f"worker-{number}.txt").write_text(str(compiled(number)))


compiled = numba.njit(twice)
total = compiled(1)
warnings.warn("the rate is high", stacklevel=1)
logging.getLogger("train").error("Loading texture 15 of 96")
subprocess.run(["sh", "-c", "echo from a child >&2"], check=True)
os.write(2, b"Name? ")
name = input()
for worker_number in range(2):
    worker = multiprocessing.get_context("fork").Process(target=work, args=(worker_number,))
    worker.start()
    worker.join()
try:
    print(f"training {name}", flush=True)
    time.sleep(600)
except KeyboardInterrupt:
    time.sleep(0.5)
    print("saving", file=sys.stderr)
    Path("checkpoint.txt").write_text(f"{name} {total}")
    sys.exit(4)
