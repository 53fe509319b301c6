# llama.cpp for one GPU: the SDK to build it with, and the runtime to put beside its executables, as
# lemonade-sdk/llamacpp-rocm ships it. Parsed, but never run on AMD's tarball.
rocroot: 1
name: llama-cpp
vars: {version: 10.0.0, family: gfx1151}
source:
  url: https://stable.repo.amd.com/rocm/core/tarball/therock-dist-linux-${{ family }}-${{ version }}.tar.gz
  sha256:
    therock-dist-linux-gfx1151-10.0.0.tar.gz: 4feabd9f2da72352df37f6d714a54847d3fe913c0341fbe2a6542c1164024baf
    therock-dist-linux-gfx1151-10.1.0.tar.gz: 50deb993035bc2f6a5aba5e3de8d476d8c512a2eec2cbfd5aa569d71e0b8b337
    therock-dist-linux-gfx120X-all-10.0.0.tar.gz: eb99db434a1738fd83b0c3b933146cdb76418f35fcf4647743fbdfef76e8c71f
  other-targets: drop
targets: ${{ family }}
require:
  profiles: [llama-cpp]
outputs:
  sdk: {cmake-toolchain: true}
  runtime:
    # hipBLAS opens rocSOLVER for its LAPACK calls. llama.cpp makes none, so it is left out, with a note.
    closure: [libamdhip64.so, libhipblas.so, libhipblaslt.so, librocblas.so]
    layout: flat
    require: {runs: [libraries]}
    archive: tar.gz
