#!/usr/bin/env python3
"""Use `rocroot run` as the oracle for `rocroot audit`.

Usage: compare_with_runs.py ROCROOT WORK RELEASE.tar.gz RELEASE_FOLDER [--host ROOT] [--targets T,...]

For each library and GPU, both commands judge the library's slim closure. Then each file that the run opened
is removed in turn, and both judge again. A file is tried once, in the first closure that opens it, unless it
is for one GPU. Closures are made of hard links, so WORK must be on the file system of RELEASE_FOLDER. It
needs strace, and exits 1 if they disagree.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

PAIRS = [maker + job for job in ("rand", "fft", "blas", "sparse", "solver") for maker in ("roc", "hip")]
LIBRARIES = ["amdhip64", "hiprtc", *PAIRS, "hipblaslt", "MIOpen", "rccl"]
OPENED = re.compile(r'(?:openat\([^,]*, |execve\()"([^"]*)"')


def counts_as_fault(finding: dict[str, str]) -> bool:
    """An audit cannot know whether a machine has the compiler that MIOpen starts, so it only warns."""
    return finding["severity"] == "error" or finding.get("kind") == "compiler"


@dataclass
class Sweep:
    rocroot: str
    work: Path
    release: Path
    source: str
    host: list[str]
    tried: set[str] = field(default_factory=set)
    counts: Counter[str] = field(default_factory=Counter)

    def report(self, *arguments: object, under: tuple[str, ...] = ()) -> dict[str, Any]:
        command = [*under, self.rocroot, *map(str, arguments), "--format", "json"]
        return dict(json.loads(subprocess.run(command, capture_output=True, check=False).stdout))

    def build(self, rest: str, *options: object) -> dict[str, Any]:
        recipe = self.work / "recipe.yaml"
        recipe.write_text(f"rocroot: 1\nsource: {self.source}\n{rest}\n")
        return self.report("build", recipe, "-o", self.work / "out", *options)

    def slim_libraries(self, target: str) -> Path:
        """Slim every library once. Their data is left out, since that can be linked from the release."""
        shutil.rmtree(self.work / "out", ignore_errors=True)
        waivers = [
            f"{{check: {check}, reason: a part}}"
            for check in ("device-code", "needed-missing", "dlopen-missing")
        ]
        output = f"{{include: ['lib/*.so*'], targets: {target}}}"
        built = self.build(f"waive: [{', '.join(waivers)}]\noutputs: {{slim: {output}}}")
        if built["result"] != "pass":
            sys.exit(json.dumps(built, indent=1))
        return self.work / "out/slim"

    def link_closure(self, library: str, target: str, slim: Path) -> Path:
        """A build that fails writes only its manifest, which is the cheap way to list a closure."""
        manifest, folder = self.work / "closure.json", self.work / "closure"
        output = f"{{closure: [{library}, libamdhip64.so], require: {{files: [no-such-file]}}}}"
        self.build(f"targets: {target}\noutputs: {{part: {output}}}", "--manifest", manifest)
        shutil.rmtree(folder, ignore_errors=True)
        for entry in json.loads(manifest.read_text())["entries"]:
            path = folder / entry["path"]
            path.parent.mkdir(parents=True, exist_ok=True)
            if entry["type"] == "symlink":
                path.symlink_to(entry["target"])
            elif entry["type"] == "file":
                is_slimmed = (slim / entry["path"]).is_file()
                os.link((slim if is_slimmed else self.release) / entry["path"], path)
        return folder

    def compare(
        self, what: str, folder: Path, library: str, target: str, under: tuple[str, ...] = ()
    ) -> bool:
        """Print how the two differ, if they do, and return whether the run passed."""
        profile = self.work / "profile.yaml"
        profile.write_text(f"libraries: [{library}, libamdhip64.so]\n")
        audit = self.report("audit", folder, "--targets", target, "--profile", profile)
        run = self.report("run", folder, "--targets", target, *self.host, under=under)
        # A run that takes a library from this machine passes here, and says so.
        run_faults = [finding["message"] for finding in run["findings"]] + (
            [run["error"]] if "error" in run else []
        )
        audit_faults = [finding["message"] for finding in audit["findings"] if counts_as_fault(finding)]
        verdict = "both fail" if run_faults else "both pass"
        if bool(run_faults) != bool(audit_faults):
            verdict = "only run fails" if run_faults else "only audit fails"
            print(f"{verdict}: {library} on {target}, {what}: {(run_faults + audit_faults)[0]}", flush=True)
        self.counts[f"{'whole closures' if under else 'removals'}, {verdict}"] += 1
        return not run_faults

    def try_closure(self, library: str, target: str, slim: Path) -> None:
        folder, log, aside = (
            self.link_closure(library, target, slim),
            self.work / "opened",
            self.work / "aside",
        )
        strace = ("strace", "-f", "-z", "--seccomp-bpf", "-e", "trace=openat,execve", "-o", str(log))
        if not self.compare("whole", folder, library, target, strace):
            return
        # What comes before the first calls is rocroot reading the folder.
        opened = {
            Path(path).resolve() for path in OPENED.findall(log.read_text().partition('first-calls"')[2])
        }
        for path in sorted(path for path in opened if path.is_relative_to(folder) and path.is_file()):
            name = str(path.relative_to(folder))
            if name in self.tried or path == (folder / "lib" / library).resolve():
                continue
            self.tried.add(name)
            path.rename(aside)
            self.compare(f"without {name}", folder, library, target)
            aside.rename(path)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rocroot")
    for name in ("work", "tarball", "release"):
        parser.add_argument(name, type=lambda text: Path(text).resolve())
    parser.add_argument("--host")
    parser.add_argument("--targets", default="gfx1100,gfx1030,gfx90a,gfx906,gfx1201")
    given = parser.parse_args()

    given.work.mkdir(parents=True, exist_ok=True)
    pin = subprocess.run(["sha256sum", given.tarball], check=True, text=True, stdout=subprocess.PIPE).stdout[
        :64
    ]
    source = json.dumps({"url": str(given.tarball), "sha256": pin})
    sweep = Sweep(
        given.rocroot, given.work, given.release, source, ["--host", given.host] if given.host else []
    )
    for target in given.targets.split(","):
        slim = sweep.slim_libraries(target)
        for library in (f"lib{name}.so" for name in LIBRARIES):
            if (given.release / "lib" / library).exists():
                sweep.try_closure(library, target, slim)
        print(f"after {target}: {dict(sorted(sweep.counts.items()))}", flush=True)
    return any("only" in what for what in sweep.counts)


if __name__ == "__main__":
    sys.exit(main())
