#!/usr/bin/env python3
"""Plants seeded faults in a copy of a HIP project, and compares `probe --project` with the real compiler.

The database must have been made with the release itself, for gfx90a and gfx1100. Each fault goes in a file
of its own. Some are harmless where they land, such as in a template that nothing uses, and the real `-c`
decides which. It also judges any other file that rocroot fails. Exits 1 if a verdict for the host or a GPU
differs.
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from project import Command, hip_commands

TARGETS = ["gfx90a", "gfx1100"]
# A statement that compiles for only that target.
ONLY_ON = {
    "gfx90a": "(void)__builtin_amdgcn_mfma_f32_16x16x4f32(1.f, 1.f, {}, 0, 0, 0);",
    "gfx1100": "(void)__builtin_amdgcn_permlanex16(1, 2, 3, 4, false, false);",
}
REMOVED_NAMES = [
    "hipDeviceProp_t{}.gcnArch",
    "hipPointerAttribute_t{}.memoryType",
    "rocblas_strmm_outofplace",
]
REMOVED_HEADERS = ["hip/hcc_detail/hip_runtime.h", "hipblas/hipblas_module.h", "hip/hip_hcc_ext.h"]
# The front end accepts all of these. Some fail on one GPU only, and some are sound or are optimized away.
BACK_END_STATEMENTS = [
    'asm volatile("v_mac_f32 %0, %1, %1" : "=v"(planted_value) : "v"(1.f + threadIdx.x));',
    'asm volatile("s_delay_alu instid0(VALU_DEP_1)");',
    'asm volatile("planted: s_nop 0"); asm volatile("s_nop 1"); asm volatile("planted: s_nop 0");',
    'asm volatile("s_nop %0" : : "n"(threadIdx.x));',
    '{ int never = 0; if (never) asm volatile("no_such_instruction"); }',
    "{ __shared__ volatile float planted[17000]; planted_value = planted[threadIdx.x]; }",
    "{ __shared__ volatile float a[9000], b[9000]; planted_value = a[threadIdx.x] + b[threadIdx.y]; }",
    "{ volatile float planted[40000]; planted_value = planted[threadIdx.x]; }",
    "__builtin_amdgcn_buffer_wbinvl1();",
    "planted_value = __builtin_sin(double(threadIdx.x));",
    "planted_value = __builtin_amdgcn_rsq_clampf(threadIdx.x) + __builtin_amdgcn_log_clampf(threadIdx.y);",
    "planted_value = planted_function();",
    "planted_value = planted_variable;",
    "planted_value = __ockl_planted(threadIdx.x);",
    "{ int never = 0; if (never) planted_function(); }",
]
BACK_END_DECLARATIONS = """static __attribute__((device)) volatile float planted_value;
__attribute__((device)) float planted_function();
extern __attribute__((device)) float planted_variable;
extern "C" __attribute__((device)) unsigned __ockl_planted(unsigned);
"""
KERNEL_START = re.compile(r"^[^/\n]*__global__[^;{}#]*\{\n", re.MULTILINE)


def in_a_kernel(text: str, statement: str, chance: random.Random) -> str:
    """Puts the statement at the start of one of the file's own kernels, or in a new one if it has none."""
    starts = [match.end() for match in KERNEL_START.finditer(text)]
    if not starts:
        return f"{text}\n__global__ void planted() {{\n{statement}\n}}\n"
    place = chance.choice(starts)
    return f"{text[:place]}{statement}\n{text[place:]}"


def wrong_guard(text: str, chance: random.Random) -> str:
    fits, other = chance.sample(TARGETS, 2)
    guard = chance.choice(
        [f"defined(__{other}__)", f"!defined(__{fits}__)", "defined(__HIP_DEVICE_COMPILE__)"]
    )
    return in_a_kernel(
        text, f"#if {guard} && defined(__HIP_DEVICE_COMPILE__)\n{ONLY_ON[fits]}\n#endif", chance
    )


def removed_name(text: str, chance: random.Random) -> str:
    guard = chance.choice(["1", "!defined(__HIP_DEVICE_COMPILE__)", "defined(__gfx90a__)"])
    return f"{text}\n#if {guard}\nvoid planted() {{ (void){chance.choice(REMOVED_NAMES)}; }}\n#endif\n"


def removed_header(text: str, chance: random.Random) -> str:
    include = f"#include <{chance.choice(REMOVED_HEADERS)}>\n"
    return chance.choice([include + text, f"{text}\n#ifdef __gfx1100__\n{include}#endif\n"])


def fault_in_template(text: str, chance: random.Random) -> str:
    body = chance.choice([*ONLY_ON.values(), "typename T::absent value;"])
    qualifiers = chance.choice(["__device__", "__host__ __device__"])
    use = chance.choice(["planted_template<int>();", "planted_template<int>();", ""])
    return (
        f"{text}\ntemplate <class T> {qualifiers} void planted_template() {{ {body} }}\n"
        f"__global__ void planted() {{ {use} }}\n"
    )


def back_end_fault(text: str, position: int, chance: random.Random) -> str:
    statement = BACK_END_STATEMENTS[position % len(BACK_END_STATEMENTS)]
    return BACK_END_DECLARATIONS + in_a_kernel(
        text, f"#if __HIP_DEVICE_COMPILE__\n{statement}\n#endif", chance
    )


def really_fails(command: Command, side: str) -> bool:
    arguments = [argument for argument in command.arguments if not argument.startswith("--offload-arch=")]
    arguments += ["--cuda-host-only"] if side == "host" else ["--cuda-device-only", f"--offload-arch={side}"]
    arguments += ["-fno-crash-diagnostics", "-c", "-o", os.devnull]
    return subprocess.run(arguments, cwd=command.directory, capture_output=True).returncode != 0


def failures_by_rocroot(rocroot: str, release: Path, work: Path) -> set[tuple[str, str]]:
    arguments = [rocroot, "probe", str(release), "--project", str(work), "--targets", ",".join(TARGETS)]
    environment = os.environ | {"ROCROOT_CACHE": str(work / "cache")}
    report = subprocess.run([*arguments, "--format", "json"], env=environment, stdout=subprocess.PIPE).stdout
    failures = json.loads(report)["projects"][0]["failures"]
    return {(os.path.abspath(failure["file"]), failure["pass"]) for failure in failures}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rocroot")
    parser.add_argument("release", type=Path, help="an unpacked release")
    parser.add_argument("sources", type=Path, help="the project's folder, which is only read")
    parser.add_argument("database", type=Path, help="its compile_commands.json")
    parser.add_argument("--faults", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--back-end", action="store_true", help="plant faults that the front end accepts")
    options = parser.parse_args()
    chance = random.Random(options.seed)

    with tempfile.TemporaryDirectory() as work_name:
        work = Path(work_name)
        shutil.copytree(options.sources, work / "sources")
        database = work / "compile_commands.json"
        database.write_text(
            options.database.read_text().replace(str(options.sources.resolve()), f"{work}/sources")
        )
        commands = hip_commands(database)

        kinds = [wrong_guard, removed_name, removed_header, fault_in_template]
        planted = chance.sample(commands, options.faults)
        for position, command in enumerate(planted):
            file = Path(command.file)
            if work not in file.parents:
                sys.exit(f"{file} is not under {options.sources}")
            if options.back_end:
                file.write_text(back_end_fault(file.read_text(), position, chance))
            else:
                file.write_text(kinds[position % len(kinds)](file.read_text(), chance))

        ours = failures_by_rocroot(options.rocroot, options.release, work)
        failed = {file for file, _ in ours}
        judged = [command for command in commands if command in planted or command.file in failed]
        cells = [(command, side) for command in judged for side in ["host", *TARGETS]]
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            verdicts = list(pool.map(lambda cell: really_fails(*cell), cells))

    real = {(cell[0].file, cell[1]) for cell, fails in zip(cells, verdicts, strict=True) if fails}
    print(f"{options.faults} faults in {len(commands)} files: {len(real)} of {len(cells)} real compiles fail")
    for name, target in sorted(ours ^ real):
        print(f"{name} for {target}: only {'rocroot' if (name, target) in ours else 'the compiler'} fails it")
    print(f"{len(ours ^ real)} verdicts differ")
    sys.exit(1 if ours != real else 0)


if __name__ == "__main__":
    main()
