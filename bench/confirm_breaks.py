#!/usr/bin/python3
"""Confirm a random sample of rocroot's breaking changes with a compiler, a linker, ld.so or CMake.

Usage: bench/confirm_breaks.py ROCROOT OLD NEW [--count N] [--seed N] [--include DIR]...

OLD and NEW are unpacked releases. Each is compiled with its own clang. A break holds if a small program
that uses the old name works with OLD, and with NEW fails or gives another number. --include names a folder
of headers that a release needs and lacks, such as libdrm's, so that its other changes can still be tried.
Exits 1 if fewer than 95% hold.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

Change = dict[str, Any]
PLATFORM = "-D__HIP_PLATFORM_AMD__"
PRELUDE = "#include <stddef.h>\n#include <stdint.h>\n"


def run(
    *argv: object, stdin: str = "", env: dict[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(list(map(str, argv)), input=stdin, capture_output=True, text=True, env=env)


@dataclass(frozen=True)
class Release:
    root: Path
    extra_includes: tuple[Path, ...]

    def compile(self, source: str, *flags: str, extras: bool = True) -> str | None:
        """The program's IR, or None if it does not compile or takes a ROCm header from the host."""
        includes = [f"-idirafter{folder}" for folder in self.extra_includes if extras]
        clang = self.root / "lib/llvm/bin/clang"
        options = flags or ("-xc++", PLATFORM)
        include_flags = ["-H", f"-I{self.root}/include", *includes]
        done = run(clang, *options, *include_flags, "-w", "-S", "-emit-llvm", "-o-", "-", stdin=source)
        from_host = re.search(r" /usr/include/(hip|hsa|roc|amd_)", done.stderr)
        return done.stdout if done.returncode == 0 and not from_host else None

    def library(self, name: str) -> Path | None:
        return next(iter(sorted(self.root.glob(f"lib/{name}*"))), None)


@cache
def entry_header(old: Release, header: str) -> str:
    """A header that users include and that gives this one. Some can only be included through another."""
    folder = header.split("/")[0]
    siblings = sorted(path.name for path in (old.root / "include" / folder).glob("*.h*"))
    mains = [f"{folder}/{folder}.h", f"{folder}/{folder}_runtime_api.h"]
    others = [*mains, *(f"{folder}/{name}" for name in siblings)]
    candidates = others if re.search(r"internal/|detail/", header) else [header, *others]
    for candidate in candidates:
        clang = old.root / "lib/llvm/bin/clang"
        source = f"{PRELUDE}#include <{candidate}>\n"
        done = run(
            clang, "-xc++", PLATFORM, "-fsyntax-only", "-H", f"-I{old.root}/include", "-", stdin=source
        )
        if done.returncode == 0 and os.path.basename(header) in done.stderr:
            return candidate
    return header


@dataclass(frozen=True)
class Trial:
    old: Release
    new: Release

    def program(self, change: Change, body: str) -> str:
        return f"{PRELUDE}#include <{entry_header(self.old, change['header'])}>\n{body}\n"

    def stops_compiling(self, change: Change, body: str) -> bool:
        """The use compiles with the old release only. If the header is still there, the use is to blame."""
        program = self.program(change, body)
        if self.old.compile(program) is None or self.new.compile(program) is not None:
            return False
        header_is_gone = not (self.new.root / "include" / entry_header(self.old, change["header"])).exists()
        return header_is_gone or self.new.compile(self.program(change, "")) is not None

    def changes_value(self, change: Change, expression: str) -> bool:
        program = self.program(change, f"extern const auto answer = {expression};")
        answers = [re.search(r"@answer = .*", side.compile(program) or "") for side in (self.old, self.new)]
        return answers[0] is not None and answers[1] is not None and answers[0][0] != answers[1][0]

    def api_removed(self, change: Change) -> bool:
        name = change["name"]
        if name.startswith("__HIP_PLATFORM_"):
            program = self.program(change, "")
            old, new = (side.compile(program, "-xc++", f"-D{name}") for side in (self.old, self.new))
            return old is not None and new is None
        if "." in name:
            record, field = name.split(".", 1)
            return self.stops_compiling(change, f"auto size = sizeof((({record}*)0)->{field});")
        if "::" not in name:
            return self.stops_compiling(
                change, f"#ifndef {name}\nnamespace use {{ using ::{name}; }}\n#endif"
            )
        scope = name.rsplit("::", 1)[0]
        uses = [f"namespace use {{ using {name}; }}", f"struct Use : {scope} {{ using {name}; }};"]
        return any(self.stops_compiling(change, use) for use in uses)

    def api_changed(self, change: Change) -> bool:
        name, summary = change["name"], change["summary"]
        if summary == "another value":
            return self.changes_value(change, name)
        if summary == "another size":
            return self.changes_value(change, f"sizeof({name})")
        if summary == "another alignment":
            return self.changes_value(change, f"alignof({name})")
        if summary == "fields moved":
            field = change["members"][0]["name"].split(".", 1)[1]
            place = f"offsetof({name}, {field}) * 1000000 + sizeof((({name}*)0)->{field})"
            return self.changes_value(change, place)
        if "from" not in change:
            return False
        if summary == "another type" and "." in name:
            record, field = name.split(".", 1)
            copy = f"void use({record}& r) {{ Old was = r.{field}; r.{field} = was; }}"
            use = f"using Old = {change['from']};\n{copy}"
            return self.stops_compiling(change, use)
        call = f"template <class R, class... A> void call(R (*)(A...), A... a) {{ {name}(a...); }}"
        instance = "template <class R, class... A> auto pick(R (*)(A...)) { return &call<R, A...>; }"
        use = f"using Old = {change['from']};\n{call}\n{instance}\nauto use = pick((Old*)0);"
        return self.stops_compiling(change, use)

    def header_lost(self, change: Change) -> bool:
        header = change["header"]
        if (self.old.root / "include" / header).is_dir():
            header += "/" + min(path.name for path in (self.old.root / "include" / header).glob("*.h"))
        source = f"#include <{header}>\n"
        if change["kind"] == "header-removed":
            source = f"#if !__has_include(<{header}>)\n#error\n#endif\n"
            attempts = [("-xc", "-nostdinc")]
        else:
            attempts = [("-xc++", PLATFORM), ("-xc", PLATFORM)]
        return any(
            self.old.compile(source, *flags, extras=False) is not None
            and self.new.compile(source, *flags, extras=False) is None
            for flags in attempts
        )

    def symbol_removed(self, change: Change) -> bool:
        source = f'void wanted(void) __asm__("{change["name"]}"); void use(void) {{ wanted(); }}'

        def links(release: Release) -> bool:
            options = ["-shared", "-fPIC", "-nostdlib", "-Wl,--no-undefined", "-o", os.devnull]
            library = release.library(change["library"])
            return run("gcc", "-xc", "-", "-xnone", library, *options, stdin=source).returncode == 0

        return links(self.old) and not links(self.new)

    def library_lost(self, change: Change) -> bool:
        with tempfile.TemporaryDirectory() as folder:
            user = Path(folder) / "libuser.so"
            library = self.old.library(change["library"])
            run(
                "gcc",
                "-xc",
                os.devnull,
                "-xnone",
                "-shared",
                "-nostdlib",
                "-Wl,--no-as-needed",
                library,
                "-o",
                user,
            )

            def finds_it(release: Release) -> bool:
                env = {"LD_LIBRARY_PATH": f"{release.root}/lib", "PATH": os.defpath}
                pattern = rf"{re.escape(change['library'])}\S* => {re.escape(str(release.root))}/"
                return re.search(pattern, run("ldd", user, env=env).stdout) is not None

            return finds_it(self.old) and not finds_it(self.new)

    def package_lost(self, change: Change) -> bool:
        version = ".".join(change["from"].split(".")[:2]) if change["kind"] == "package-changed" else ""

        def accepts(release: Release) -> bool:
            with tempfile.TemporaryDirectory() as folder:
                request = (
                    f"find_package({change['name']} {version} QUIET PATHS {release.root} NO_DEFAULT_PATH)"
                )
                Path(folder, "CMakeLists.txt").write_text(f"project(use NONE)\n{request}\n")
                run("cmake", "-S", folder, "-B", folder)
                return (
                    f"{change['name']}_DIR:PATH={release.root}" in Path(folder, "CMakeCache.txt").read_text()
                )

        return accepts(self.old) and not accepts(self.new)

    def path_removed(self, change: Change) -> bool:
        return bool(
            (self.old.root / change["name"]).exists() and not (self.new.root / change["name"]).exists()
        )

    def floor_raised(self, change: Change) -> bool:
        def needs_it(release: Release) -> bool:
            libraries = [path for path in release.root.glob("lib/**/*.so*") if not path.is_symlink()]
            return f"Name: {change['name']}_{change['to']} " in run("readelf", "-VW", *libraries).stdout

        return needs_it(self.new) and not needs_it(self.old)

    def holds(self, change: Change) -> bool:
        """False also for a kind of change that no tool here can try."""
        methods: dict[str, Callable[[Change], bool]] = {
            "api-removed": self.api_removed,
            "api-changed": self.api_changed,
            "header-removed": self.header_lost,
            "header-broken": self.header_lost,
            "symbol-removed": self.symbol_removed,
            "library-removed": self.library_lost,
            "soname-changed": self.library_lost,
            "package-removed": self.package_lost,
            "package-changed": self.package_lost,
            "path-removed": self.path_removed,
            "floor-raised": self.floor_raised,
        }
        return change["kind"] in methods and methods[change["kind"]](change)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("rocroot")
    parser.add_argument("old", type=Path)
    parser.add_argument("new", type=Path)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--include", type=Path, action="append", default=[])
    given = parser.parse_args()

    report = json.loads(run(given.rocroot, "diff", given.old, given.new, "--format", "json").stdout)
    breaks = [change for change in report["changes"] if change["breaking"]]
    sample = random.Random(given.seed).sample(breaks, min(given.count, len(breaks)))
    trial = Trial(*(Release(root.resolve(), tuple(given.include)) for root in (given.old, given.new)))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(trial.holds, sample))

    held = Counter(change["kind"] for change, holds in zip(sample, results, strict=True) if holds)
    for kind, count in sorted(Counter(change["kind"] for change in sample).items()):
        print(f"{kind:20}{held[kind]:4} of {count}")
    for change, holds in zip(sample, results, strict=True):
        if not holds:
            print("not confirmed:", change["kind"], change["name"], change.get("summary", ""))
    print(f"{sum(results)} of {len(sample)} hold, sampled from {len(breaks)} breaking changes")
    sys.exit(sum(results) < 0.95 * len(sample))


if __name__ == "__main__":
    main()
