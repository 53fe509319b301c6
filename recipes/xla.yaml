# A ROCm distribution for XLA's hermetic build. out/xla.pins has the ROCM_DISTRO_* lines for .bazelrc.
# Parsed, but never run on AMD's tarball.
rocroot: 1
name: xla
vars: {version: 10.0.0}
source:
  url: https://stable.repo.amd.com/rocm/core/tarball/therock-dist-linux-multiarch-${{ version }}.tar.gz
  sha256: 1c5e807875d26a2470ecc7323daa5b5b9009208a55c3290ac255a909cde15fc6
  other-targets: drop
  # The Bazel rules leave these out of every glob.
  exclude: ["libexec/rocprofiler*/**", "lib/llvm/include/**", "lib/rocm_sysdeps/share/terminfo/**"]
targets: [gfx908, gfx90a, gfx942, gfx950, gfx1030, gfx1100, gfx1101, gfx1200, gfx1201]
steps:
  # What ROCM_DISTRO_LINKS is otherwise for.
  - link: {path: amdgcn, to: lib/llvm/amdgcn}
require:
  profiles: [xla]
  runs: [libraries]
  builtins:
    - any-of: [__builtin_amdgcn_global_load_b128, __builtin_amdgcn_av_load_b128]
      emits: {"gfx9*": global_load_dwordx4, gfx1030: global_load_dwordx4, "gfx1[12]*": global_load_b128}
  # The rule above names one builtin that XLA needs. This finds whichever goes missing next, in XLA or in a
  # dependency such as MORI. Build once with the pinned release, and then run in XLA's checkout:
  #   bazel aquery --config=rocm 'mnemonic(CppCompile, deps(TARGET))' --output=jsonproto |
  #     python3 build_tools/lint/generate_compile_commands.py
  # projects:
  #   - commands: ../xla/compile_commands.json
  #     exclude: ["external/llvm-project/**"]
outputs:
  xla: {archive: tar.zst, archive-manifest: false}
