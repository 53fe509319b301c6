#!/usr/bin/python3
"""Compares `rocroot kernels` with LLVM's tools, in its answers and in its speed.

Usage: check_kernels.py ROCROOT figures LIBRARY...           each kernel, with llvm-readelf --notes
       check_kernels.py ROCROOT instructions LIBRARY TARGET  200 kernels, with llvm-objdump
       check_kernels.py ROCROOT occupancy CLANG              made-up kernels on each GPU, with clang's remark
       check_kernels.py ROCROOT speed LIBRARY TARGET GLOB    beside unbundling and those tools on every core
       check_kernels.py ROCROOT inflate LIBRARY              beside only inflating its bundles on every core
"""

import json
import mmap
import os
import random
import re
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import zstandard

Result = TypeVar("Result")
CORES = len(os.sched_getaffinity(0))


def output_of(*argv: str | Path) -> str:
    return subprocess.run(argv, check=True, capture_output=True, text=True).stdout


def kernels_of(rocroot: str, *arguments: str | Path) -> list[dict[str, Any]]:
    kernels: list[dict[str, Any]] = json.loads(output_of(rocroot, "kernels", *arguments, "--format", "json"))[
        "kernels"
    ]
    return kernels


def entries_of(bundle: memoryview) -> Iterator[tuple[str, int, int]]:
    at = 32
    for _ in range(struct.unpack_from("<Q", bundle, 24)[0]):
        offset, size, length = struct.unpack_from("<QQQ", bundle, at)
        yield bytes(bundle[at + 24 : at + 24 + length]).decode(), offset, size
        at += 24 + length


def bundles_of(library: str) -> Iterator[memoryview]:
    section = re.search(r"\.hip_fatbin +\S+ +\S+ +(\S+) +(\S+)", output_of("llvm-readelf-19", "-SW", library))
    assert section, f"{library} has no bundles"
    with open(library, "rb") as file:
        data = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
    at, end = int(section[1], 16), int(section[1], 16) + int(section[2], 16)
    while start := re.compile(rb"[^\0]").search(data, at, end):
        rest = memoryview(data)[start.start() :]
        if rest[:4] == b"CCOB":
            size = struct.unpack_from("<Q" if rest[4] == 3 else "<I", rest, 8)[0]
        else:
            size = max(offset + size for _, offset, size in entries_of(rest))
        yield rest[:size]
        at = start.start() + size


def inflated(bundle: memoryview) -> memoryview:
    if bundle[:4] != b"CCOB":
        return bundle
    return memoryview(zstandard.ZstdDecompressor().decompress(bundle[32 if bundle[4] == 3 else 24 :]))


def for_each_code_object(library: str, wanted: str, job: Callable[[str, str], Result]) -> list[Result]:
    """Unbundles each code object whose target starts with `wanted`, and gives the job its file."""

    def of_bundle(packed: memoryview) -> list[Result]:
        bundle = inflated(packed)
        results = []
        for name, offset, size in entries_of(bundle):
            target = name[name.find("gfx") :]
            if size > 0 and "gfx" in name and target.startswith(wanted):
                with tempfile.NamedTemporaryFile(buffering=0) as file:
                    file.write(bundle[offset : offset + size])
                    results.append(job(target, file.name))
        return results

    with ThreadPoolExecutor(CORES) as pool:
        return [result for results in pool.map(of_bundle, bundles_of(library)) for result in results]


def figures_by_readelf(target: str, file: str) -> list[tuple[str | int, ...]]:
    figures: list[tuple[str | int, ...]] = []
    for kernel in output_of("llvm-readelf-19", "--notes", file).split("\n  - .")[1:]:
        field = dict(re.findall(r"^    \.(\w+): +'?(.*?)'?$", "    ." + kernel, re.MULTILINE))
        spills = int(field.get("vgpr_spill_count", 0)), int(field.get("sgpr_spill_count", 0))
        keys = "vgpr_count", "sgpr_count", "private_segment_fixed_size", "group_segment_fixed_size"
        figures.append((target, field["name"], *(int(field[key]) for key in keys), sum(spills), spills[0]))
    return figures


def check_figures(rocroot: str, *libraries: str) -> bool:
    keys = "target", "name", "vgpr", "sgpr", "scratch", "lds", "spills", "vgpr_spills"
    all_equal = True
    for library in libraries:
        theirs = Counter(
            row for rows in for_each_code_object(library, "", figures_by_readelf) for row in rows
        )
        ours = Counter(tuple(kernel[key] for key in keys) for kernel in kernels_of(rocroot, library))
        differing = (ours - theirs) + (theirs - ours)
        print(
            f"{library}: {theirs.total()} kernels, {differing.total()} differ",
            *list(differing)[:2],
            flush=True,
        )
        all_equal &= not differing
    return all_equal


def check_instructions(rocroot: str, library: str, target: str) -> bool:
    os.environ["ROCROOT_LIBLLVM"] = "libLLVM.so.19.1"  # a later one knows instructions that the tool does not
    kernels = kernels_of(rocroot, library, "--targets", target, "--uses", "*")
    copies = Counter(kernel["name"] for kernel in kernels)
    unique = [kernel for kernel in kernels if copies[kernel["name"]] == 1]
    sample = {
        kernel["name"]: kernel["uses"] for kernel in random.Random(1).sample(unique, min(200, len(unique)))
    }

    def by_objdump(_target: str, file: str) -> dict[str, Counter[str]]:
        counts = {}
        for start, size, name in re.findall(
            r"(\w+) +(\d+) FUNC .* (\S+)", output_of("llvm-readelf-19", "-sW", file)
        ):
            if name in sample and name not in counts:
                span = f"--start-address=0x{start}", f"--stop-address={int(start, 16) + int(size)}"
                text = output_of("llvm-objdump-19", "-d", "-z", *span, file)
                counts[name] = Counter(re.findall(r"(?:^\t| :: )(\w+)", text, re.MULTILINE))
        return counts

    theirs = {
        name: uses
        for found in for_each_code_object(library, target, by_objdump)
        for name, uses in found.items()
    }
    differing = [name for name, uses in sample.items() if uses != theirs[name]]
    instructions = sum(uses.total() for uses in theirs.values())
    print(f"{len(sample)} kernels with {instructions} instructions, {len(differing)} differ", *differing[:2])
    return not differing


def made_up_kernel(number: int, choose: random.Random) -> str:
    threads = choose.choice([32, 64, 96, 128, 256, 384, 512, 1024])
    cap = choose.choice(["", "", "", "", f", amdgpu_waves_per_eu(1, {choose.randint(4, 8)})"])
    lds = choose.choice([4, 4, choose.randint(1, 8 << 10), choose.randint(1, 64 << 10)])
    vgpr, sgpr = choose.randrange(64 if threads > 256 else 256), choose.randrange(8, 96)
    return f"""extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, {threads}){cap}))
    void k{number}(int i) {{
      __attribute__((shared)) volatile char tile[{lds}];
      tile[i] = 1;
      asm volatile("" ::: "v{vgpr}", "s{sgpr}");
    }}\n"""


def check_occupancy(rocroot: str, clang: str) -> bool:
    listing = subprocess.run(
        [clang, "--target=amdgcn-amd-amdhsa", "-mcpu=help"], check=False, capture_output=True
    )
    choose = random.Random(1)
    all_equal = True
    with tempfile.TemporaryDirectory() as folder:
        source, code = Path(folder, "k.hip"), Path(folder, "k.co")
        for gpu in re.findall(r"\t(gfx[189]\S+)", listing.stderr.decode()):
            source.write_text("".join(made_up_kernel(number, choose) for number in range(60)))
            mode = (
                choose.choice(["-O2", "-O2", "-mcumode", "-mwavefrontsize64"]) if gpu[3:6] < "125" else "-O2"
            )
            flags = "-O2 --cuda-device-only -nogpulib -nogpuinc -S -Xclang -emit-obj"
            flags += " -Rpass-analysis=kernel-resource-usage"
            compiled = subprocess.run(
                [clang, *flags.split(), mode, f"--offload-arch={gpu}", source, "-o", code],
                check=True,
                capture_output=True,
            )
            remarks = re.findall(r"Name: (\w+).*?\[waves/SIMD\]: (\d+)", compiled.stderr.decode(), re.DOTALL)
            theirs = {name: int(waves) for name, waves in remarks}
            kernels = kernels_of(rocroot, code)
            differing = [(k, theirs[k["name"]]) for k in kernels if k.get("occupancy") != theirs[k["name"]]]
            print(f"{gpu} {mode}: {len(differing)} of {len(kernels)} differ", *differing[:1], flush=True)
            all_equal &= not differing
    return all_equal


def seconds_of(job: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def compare_speed(label: str, argv: list[str], baseline: Callable[[], object], baseline_runs: int) -> None:
    megabytes = (
        int(subprocess.run(["/usr/bin/time", "-f%M", *argv], check=True, capture_output=True).stderr) >> 10
    )
    ours, theirs = seconds_of(lambda: output_of(*argv), 3), seconds_of(baseline, baseline_runs)
    print(f"{label}: {ours:.2f} s and {megabytes} MB, beside {theirs:.2f} s: {theirs / ours:.1f} times")


def check_speed(rocroot: str, library: str, target: str, glob: str) -> bool:
    def in_shell(script: str) -> Callable[[], object]:
        return lambda: for_each_code_object(
            library, target, lambda _, file: output_of("sh", "-c", script, file)
        )

    argv = [rocroot, "kernels", library, "--targets", target]
    compare_speed("figures", argv, in_shell('llvm-readelf-19 --notes "$0" >/dev/null'), 1)
    grep = f"""llvm-objdump-19 -d "$0" | grep -c '{glob.rstrip("*")}' || true"""
    compare_speed("--uses", [*argv, "--uses", glob], in_shell(grep), 1)
    return True


def check_inflate(rocroot: str, library: str) -> bool:
    def inflate_all() -> None:
        with ThreadPoolExecutor(CORES) as pool:
            list(pool.map(lambda bundle: len(inflated(bundle)), bundles_of(library)))

    compare_speed("all GPUs", [rocroot, "kernels", library], inflate_all, 3)
    return True


if __name__ == "__main__":
    checks: dict[str, Callable[..., bool]] = {
        "figures": check_figures,
        "instructions": check_instructions,
        "occupancy": check_occupancy,
        "speed": check_speed,
        "inflate": check_inflate,
    }
    if len(sys.argv) < 4 or sys.argv[2] not in checks:
        sys.exit(__doc__)
    sys.exit(0 if checks[sys.argv[2]](sys.argv[1], *sys.argv[3:]) else 1)
