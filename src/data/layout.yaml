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
clang-resource-dirs:
  - lib/llvm/lib/clang/[0-9]*
  - llvm/lib/clang/[0-9]*
  - lib/clang/[0-9]*
  - lib/llvm-*/lib/clang/[0-9]*
device-libraries: [lib/llvm/amdgcn/bitcode, amdgcn/bitcode, lib/amdgcn/bitcode]
hip-header: include/hip/hip_runtime.h

# Paths under these are the same on every machine, so they are neither leaks nor rewritten.
system-paths: [/usr, /lib, /lib32, /lib64, /bin, /sbin, /etc, /dev, /proc, /sys, /run, /var/run]
usual-prefixes: [/opt/rocm]
interpreter-folders: [/bin, /sbin, /usr/bin, /usr/sbin]
# The build machine's exact version need not be on the user's.
interpreter-names:
  python: python3
  python3.*: python3

# CMake packages fail if these folders are absent, though they take nothing from them.
may-be-empty: [bin]

# Most of a release's files. They are never binaries or scripts, so an audit need not open them.
never-inspected: [.h, .hpp, .inc, .inl, .ipp, .cpp, .td, .def, .dat, .yaml, .txt, .md, .html]

# A runtime seldom holds these, so they are not unpacked unless it proves to.
only-for-building: ["**/*.a", include, lib/llvm/include, "lib/llvm/lib/clang/*/include"]

# A compiler does not need these, so they are not unpacked just to probe it.
not-for-compiling: ["**/*.a", "**/*.kpack", "**/*.hsaco", "**/*.co", "**/*.dat", lib/llvm/include, share/doc, share/miopen]
