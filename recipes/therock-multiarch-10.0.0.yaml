# The whole of TheRock 10.0.0, for XLA's nine targets. Parsed, but never run on AMD's tarball.
rocroot: 1
name: therock-multiarch
vars: {version: 10.0.0}
source:
  url: https://stable.repo.amd.com/rocm/core/tarball/therock-dist-linux-multiarch-${{ version }}.tar.gz
  sha256: 1c5e807875d26a2470ecc7323daa5b5b9009208a55c3290ac255a909cde15fc6 # XLA's pin
targets: [gfx908, gfx90a, gfx942, gfx950, gfx1030, gfx1100, gfx1101, gfx1200, gfx1201]
steps:
  - shim-clang: [22]
  - link: {path: amdgcn, to: lib/llvm/amdgcn}
require:
  libraries: [libamdhip64.so, libhiprtc.so]
  runs: [libraries]
  builtins:
    - name: __builtin_amdgcn_global_load_b128
      emits: {"gfx9*": global_load_dwordx4, gfx1030: global_load_dwordx4, "gfx1[12]*": global_load_b128}
