# Where things are in a ROCm tree. Lists of places are tried in order.

# A single top folder that holds one of these is packaging, and is taken off.
root-names: [bin, lib, lib64, libexec, include, share, llvm, amdgcn, etc, usr, .info, .kpack, .rocroot]

descriptions:
  rocm-version: [.info/version]
  hip-version: [share/hip/version]
  commits: [share/therock/therock_manifest.json]
  targets: [share/therock/dist_info.json]

# Its file name carries the HIP version when share/hip/version is absent.
hip-runtime: lib/libamdhip64.so.*.*

clang:
  - lib/llvm/bin/clang
  - llvm/bin/clang
  - lib/llvm/bin/clang-[0-9]*
  - lib/llvm/bin/clang++
  - bin/amdclang
  - bin/clang
  - bin/clang-[0-9]*
  - lib/llvm-*/bin/clang
llvm-library: [lib/llvm/lib/libLLVM*.so*, llvm/lib/libLLVM*.so*, lib/libLLVM*.so*, lib/llvm-*/lib/libLLVM*.so*]
clang-resource-dirs:
  - lib/llvm/lib/clang/[0-9]*
  - llvm/lib/clang/[0-9]*
  - lib/clang/[0-9]*
  - lib/llvm-*/lib/clang/[0-9]*
device-libraries: [lib/llvm/amdgcn/bitcode, amdgcn/bitcode, lib/amdgcn/bitcode]
hip-header: include/hip/hip_runtime.h

# These four lists are globs: * matches within a name, and ** any number of folders.
# Every machine has these, so a path in them is the host's.
system-paths: [/usr, /lib, /lib32, /lib64, /bin, /sbin, /etc, /dev, /proc, /sys, /run, /var/run]
# ROCm is installed to these, so they stand for a release's root.
usual-prefixes: [/opt/rocm, "/opt/rocm-[0-9]*", "/opt/rocm/core-[0-9]*"]
# So do these. TheRock installs each component to build/…/stage, and merges it with what it needs in build/…/dist.
staging-prefixes: ["/**/build/**/stage", "/**/build/**/dist", "/**/build/**/dist/rocm", "/__w/**/stage", "/__w/**/dist"]
# Only the machine that built a release has these: the workspaces of GitHub's runners and TheRock's container.
build-folders: [/__w, /home/runner/work, /home/runner/_work, /therock]

# Every system keeps its interpreters in these.
interpreter-folders: [/bin, /sbin, /usr/bin, /usr/sbin]
# Where the manylinux images and GitHub's runners, which build releases, keep theirs.
build-interpreters: ["/opt/python/*", "/opt/python-shared/*", "/opt/_internal/*", "/opt/hostedtoolcache/*", "/__t/*"]
# The interpreters that a user can be expected to have on PATH, and under what name.
interpreter-names:
  python: python3
  python3: python3
  python3.*: python3
  perl: perl
  bash: bash
  sh: sh

# CMake packages fail if these folders are absent, though they take nothing from them.
may-be-empty: [bin]

# Most of a release's files. They are never binaries or scripts, so an audit need not open them.
never-inspected: [.h, .hpp, .inc, .inl, .ipp, .cpp, .td, .def, .dat, .yaml, .txt, .md, .html]

# Files that may be a code object, a bundle of them, or a compiled source that holds such a bundle.
loose-gpu-code: ["*.co", "*.hsaco", "*.hipfb", "*.o", "*.out", "*.elf"]
