# How ROCm is packaged, and so where its root is inside an archive or a folder.
# The facts are from TheRock's build_tools: py_packaging.py, artifacts.py and packaging/linux.

# Each wheel has one such folder at its top. They all have ROCm's layout, and are installed side by side.
wheel-roots: ["_rocm_sdk_*", "_rocm_profiler*"]
# Where pip puts those folders in a virtual environment, or under --prefix.
site-folders: ["lib/python3*/site-packages", "lib64/python3*/site-packages", "local/lib/python3*/dist-packages"]
# What such a folder holds only for Python's sake.
wheel-scaffolding: [__init__.py, __pycache__, .devel_links]
# The devel wheel's tree, which has links, is in one of these.
tarballs-in-wheels: ["rocm_sdk_devel*/_devel.tar", "rocm_sdk_devel*/_devel.tar.xz"]

# A per-component artifact has this file at its top. Each line names a folder that has ROCm's layout.
artifact-manifest: artifact_manifest.txt

# Where a deb or an rpm installs ROCm, tried in order: AMD's from 10.0, AMD's before that, and a distribution's.
package-roots: ["opt/rocm/core-*", "opt/rocm-*", opt/rocm, usr]

# A distribution's package may have these at its top. On the installed system, they are links into usr.
merged-into-usr: [bin, sbin, lib, lib64]

# Where a distribution keeps libraries. What is there moves to lib, but for these names.
library-folders: ["usr/lib/*-linux-gnu", usr/lib64]
stay-in-library-folder: [cmake, pkgconfig]

# From 10.0, /opt/rocm holds one such folder for each release, and links that lead to one of them from outside.
release-folders: "core-*"
release-links: /etc/alternatives/

# What an archiver or a build tool leaves beside a top folder.
beside-top-folder: [.DS_Store, __MACOSX, "*.dist-info", "*.data"]

# The endings of Windows libraries, which rocroot does not read.
windows-libraries: [.dll, .pyd]

# A compiler does not need these, so they are not unpacked just to probe it.
not-for-compiling: ["lib*/*.a", "lib/llvm/lib/*.a", "**/*.kpack", "**/*.hsaco", "**/*.co", "**/*.dat", share/doc, share/miopen]

# The newest C++ runtime that each manylinux tag promises, by the tag's glibc. The figures are auditwheel 6's.
manylinux:
  "2.17": {GLIBCXX: 3.4.19, CXXABI: 1.3.7, GCC: 4.8.0}
  "2.24": {GLIBCXX: 3.4.22, CXXABI: 1.3.10, GCC: 4.8.0}
  "2.27": {GLIBCXX: 3.4.24, CXXABI: 1.3.11, GCC: 7.0.0}
  "2.31": {GLIBCXX: 3.4.28, CXXABI: 1.3.12, GCC: 7.0.0}
  "2.34": {GLIBCXX: 3.4.29, CXXABI: 1.3.13, GCC: 7.0.0}
  "2.35": {GLIBCXX: 3.4.30, CXXABI: 1.3.13, GCC: 12.0.0}
  "2.39": {GLIBCXX: 3.4.33, CXXABI: 1.3.15, GCC: 14.0.0}
  "2.42": {}
manylinux-aliases: {manylinux1: "2.5", manylinux2010: "2.12", manylinux2014: "2.17"}
# The programs that clang is, or may start. Other large binaries are needed only to try a driver and to link.
clang-programs: [clang, "clang-[0-9]*", "clang++*", "amdclang*", amdllvm, "clang-offload-*", clang-linker-wrapper,
                 lld, ld.lld, llc, opt, llvm-link, llvm-mc, llvm-objcopy]
