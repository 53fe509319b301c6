# The nightly that Reactant used before 10.0.0. Parsed, but never run on AMD's tarball.
rocroot: 1
name: therock-nightly
vars: {version: 7.10.0a20251103}
source:
  url: https://therock-nightly-tarball.s3.amazonaws.com/therock-dist-linux-gfx120X-all-${{ version }}.tar.gz
  sha256: 3cffe4ced6ba1defa526cb7b9d3cbad48791842d585eae48e614835355d9fd8b # Reactant's pin
targets: [gfx120X-all]
steps:
  - shim-clang: [22]
  - link: {path: amdgcn, to: lib/llvm/amdgcn}
require:
  libraries: [libamdhip64.so, libhiprtc.so]
  runs: [libraries]
