#!/usr/bin/python3
"""Time --stream against curl, from a server on loopback with the speed and delay of a CI runner's link.

CORPUS has full-old.tar.gz and full-new.tar.gz, each with its .sha256. Prints a Markdown table.
"""

import argparse
import http.server
import os
import re
import shutil
import subprocess
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

BYTES_A_SECOND = 100e6  # for all connections together
SECONDS_A_REQUEST = 0.02
RUNTIME = "outputs: {runtime: {closure: [libhipblas.so], targets: [gfx1100]}}"
JOBS = ["curl", "cold", "restored", "bump"]


class Link:
    """Shares one rate among all connections, and counts the bytes of each file."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.free_at = 0.0
        self.sent: Counter[str] = Counter()

    def wait_to_send(self, name: str, size: int) -> None:
        with self.lock:
            # A sender that woke a little late may catch up, as it would behind a real link's buffer.
            self.free_at = max(self.free_at, time.monotonic() - 0.02) + size / BYTES_A_SECOND
            self.sent[name] += size
            due = self.free_at
        time.sleep(max(0.0, due - time.monotonic()))


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        time.sleep(SECONDS_A_REQUEST)
        path = ARGS.corpus / Path(self.path).name
        size = path.stat().st_size
        asked = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        start, end = (int(asked[1]), int(asked[2] or size - 1) + 1) if asked else (0, size)
        self.send_response(206 if asked else 200)
        if asked:
            self.send_header("Content-Range", f"bytes {start}-{end - 1}/{size}")
        self.send_header("Content-Length", str(end - start))
        self.end_headers()
        with path.open("rb") as file, suppress(ConnectionError):
            for offset in range(start, end, 1 << 19):
                count = min(1 << 19, end - offset)
                LINK.wait_to_send(path.name, count)
                self.connection.sendfile(file, offset, count)

    def log_message(self, *_: object) -> None:
        pass


def disk_held_by(process: int) -> int:
    """The blocks of the working folder's files, and of the nameless ones that the process has open."""
    blocks = {}
    paths = [f"{folder}/{name}" for folder, _, names in os.walk(".") for name in names]
    with suppress(OSError):
        opened = Path(f"/proc/{process}/fd").iterdir()
        paths += [str(each) for each in opened if os.readlink(each).endswith("(deleted)")]
    for path in paths:
        with suppress(OSError):
            status = os.stat(path)
            blocks[status.st_ino] = status.st_blocks
    return 512 * sum(blocks.values())


def measure(job: str, script: str, counted: str = "full-new.tar.gz") -> None:
    """Prints a row. A bump across releases finds breaks, so exit status 1 is no failure."""
    shutil.rmtree("out", ignore_errors=True)
    LINK.sent.clear()
    peak = 0
    start = time.perf_counter()
    with subprocess.Popen(["bash", "-o", "pipefail", "-c", script], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, disk_held_by(process.pid))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.3)
    seconds = time.perf_counter() - start
    if process.returncode > int("bump" in script):
        raise SystemExit(f"{script} exited with {process.returncode}")
    peak = max(peak, disk_held_by(process.pid))
    sent = LINK.sent[counted]
    share = sent / (ARGS.corpus / counted).stat().st_size
    print(
        f"| {job} | {seconds:.1f} s | {sent / 1e6:,.0f} MB ({share:.1%}) | {peak / 1e6:,.0f} MB |", flush=True
    )


def pin(name: str) -> str:
    return str((ARGS.corpus / f"{name}.sha256").read_text().strip())


def run_jobs(url: str) -> None:
    for name in ["full-old", "full-new"]:
        source = f"source: {{url: '{url}/{name}.tar.gz', sha256: {pin(name)}}}"
        Path(f"{name}.yaml").write_text(f"rocroot: 1\n{source}\n{RUNTIME}\n")
    build = "rocroot build full-new.yaml --stream"
    print("| Job | Time | Downloaded | Peak disk |\n|---|---|---|---|")
    if "curl" in ARGS.jobs:
        measure("The download alone", f"curl -fsS {url}/full-new.tar.gz -o /dev/null")
        wanted = "--wildcards './lib/lib*blas.so*' '*rocblas*gfx1100*'"
        unpack = f"igzip -dc | tar x -b 2048 -B -C out {wanted}"
        measure("curl, igzip and tar", f"mkdir out; curl -fsS {url}/full-new.tar.gz | {unpack}")
    if "cold" in ARGS.jobs:
        measure("The runtime, empty cache", build)
    if "restored" in ARGS.jobs:
        subprocess.run("mv cache saved; cp -r saved cache; rm -r saved", shell=True, check=True)
        size = sum(path.stat().st_size for path in Path("cache").rglob("*") if path.is_file())
        measure(f"The runtime, from a restored cache of {size / 1e6:.0f} MB", build)
    if "bump" in ARGS.jobs:
        # The local copy makes the index sooner than the link would.
        index = ["rocroot", "audit", "full-old.yaml", "--mirror", str(ARGS.corpus)]
        subprocess.run(index, stdout=subprocess.DEVNULL, check=False)
        new = f"--url {url}/full-new.tar.gz --sha256 {pin('full-new')}"
        bump = f"rocroot bump full-old.yaml {new} --stream"
        measure("`bump`, counting the old release", bump, "full-old.tar.gz")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=lambda text: Path(text).resolve())
    parser.add_argument("jobs", nargs="*", default=JOBS, help=f"some of {JOBS}; restored needs cold")
    ARGS = parser.parse_args()
    LINK = Link()
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        os.environ |= {"ROCROOT_CACHE": f"{work}/cache", "TMPDIR": work, "no_proxy": "127.0.0.1"}
        run_jobs(f"http://127.0.0.1:{server.server_port}")
