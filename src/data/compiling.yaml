# What rocroot knows of compilers' command lines and of ROCm's headers. Entries are shell wildcards, but for those on IR.

# Programs that stand before the compiler in a command.
launchers: [ccache, sccache, distcc, icecc, buildcache, env, nice, time]
# A command of any other program is a compile only if it has -c or -x.
compilers: ["*cc", "*cc[-.]*", "*CC", "*++*", "*clang*", "icp[cx]", icx, "*fortran*", "*flang*", "mpicxx*"]
other-tools: ["clang-scan-deps*", "clang-tidy*", "clang-format*", "clang-offload-*", "hipify*", cp, install, ln]
# A compiler that is given one of these only links.
linked-files: ["*.o", "*.obj", "*.a", "*.so", "*.so.*"]
rocm-compilers: [hipcc, "hipcc.*", "amdclang*"]
cuda-compilers: [nvcc, "nvc++"]

# Flags whose value is the next argument, if it is not joined to them.
takes-value: [-D, -U, -I, -L, -l, -B, -o, -x, -MF, -MT, -MQ, -MJ, -include, -include-pch, -imacros, -isystem, -iquote, -idirafter,
              -isysroot, -iprefix, -iwithprefix, -iwithprefixbefore, -cxx-isystem, -ivfsoverlay, -mllvm, -target, -arch, -z,
              -resource-dir, --sysroot, --param, --config, --serialize-diagnostics, -dumpbase, -dumpbase-ext, -dumpdir,
              -Xclang, -Xlinker, -Xassembler, -Xpreprocessor, "-Xarch_*", "-Xoffload-linker*", "-Xopenmp-target*"]
# Flags whose value is a path that may lie in ROCm.
takes-path: [-isystem, -iquote, -idirafter, -cxx-isystem, -include, -imacros, -I]
names-gpus: ["--offload-arch=*", "--amdgpu-target=*", "--cuda-gpu-arch=*", "-Xopenmp-target* -march=*"]
enables-openmp: [-fopenmp, "-fopenmp=*"]
offloads-to-amd: ["--offload-arch=gfx*", --offload-arch=native, "-fopenmp-targets=*amdgcn*"]
names-rocm: ["--rocm-path=*", "--hip-path=*"]
device-only: [--cuda-device-only, --offload-device-only, --genco]
host-only: [--cuda-host-only, --offload-host-only]

# Flags that are left out. A value in an argument of its own is matched after a space.
dropped:
  # What to make, and where. The check writes nothing into the project.
  - [-c, -S, -E, -emit-llvm, -fsyntax-only, "-o*", "--output=*", "-M*", "-Wp,-M*", -v, -H, -pipe]
  - ["-save-temps*", "--save-temps*", "-save-stats*", "-ftime-trace*", "-fsave-optimization-record*", "-foptimization-record-*"]
  - ["--serialize-diagnostics*", "-fdump-*", "-dump*", "-fopt-info*", "-fcallgraph-info*", -fstack-usage, --coverage]
  - [-ftest-coverage, "-fcrash-diagnostics*", "-fmodules-cache-path=*", "-fmodule-output*", "-fdeps-*", "-fproc-stat-report*"]
  # Debug information, and what differs from file to file without changing a verdict.
  - [-g, "-g[0-3]", "-ggdb*", "-gdwarf*", "-gline*", "-gsplit-dwarf*", "-gz*", "-frandom-seed=*", "-cuid=*", "-fuse-cuid=*"]
  # How messages are printed.
  - ["-fdiagnostics-*", "-f*color-diagnostics", "-fmessage-length=*", "-ferror-limit=*", "-fmax-errors=*", -Wfatal-errors]
  - [-fno-show-source-location, "-Rpass*"]
  # A precompiled header is of the old compiler and the old ROCm.
  - [-Winvalid-pch, "-fpch-*"]
  # CMake writes this file during the build.
  - ["-fmodule-mapper=*.modmap"]
  # Linking.
  - ["-l*", "-L*", "-Wl,*", "-Xlinker *", "-Xoffload-linker*", --hip-link]
# Also left out when the release's clang is run: the old ROCm's parts, and what only hipcc or a GCC wrapper takes.
dropped-for-clang: ["--rocm-device-lib-path=*", "--hip-device-lib-path=*", "--hip-version=*", "-resource-dir*",
                    "--no-offload-arch=*", "--hipcc*", "-use-s*lib", -fno-canonical-system-headers,
                    "-fopenmp-targets=*"]
# These cc1 flags are left out with their value, which follows in another -Xclang.
dropped-cc1: [-include-pch, -dependency-file, -header-include-file, -MT]

# What clang and GCC print only because of -v.
verbose-lines: ["*clang version *", "clang -cc1 version *", "Target: *", "Thread model: *", "InstalledDir: *", "Build config: *",
                "Configuration file: *", "System configuration file *", "Found * installation: *", "Selected *", "Candidate multilib: *",
                " (in-process)", "ignoring duplicate directory *", "  as it is a non-system directory *", "Using built-in specs.", "COLLECT_*", "OFFLOAD_TARGET_*",
                "Configured with: *", "Supported LTO *", "gcc version *", "*/cc1*", "COMPILER_PATH=*", "LIBRARY_PATH=*"]

# A compile whose IR holds one of these texts is taken through the back end.
doubtful-host-ir: [" asm ", dontcall-error]
doubtful-gpu-ir: ["\nmodule asm ", dontcall-error, " i128", " fp128", " x86_fp80", " va_arg ", ", ...) ", " indirectbr ", " callbr ",
                  " invoke ", " musttail ", " thread_local", " ifunc ", amdgpu-num-vgpr, amdgpu-num-sgpr]
# So is one with one of these, if a flag makes an error of the warning that it may cause.
ir-that-may-warn: [" asm ", dontcall-warn, warn-stack-size, amdgpu-waves-per-eu, llvm.loop.unroll.enable, llvm.loop.unroll.full,
                   llvm.loop.unroll.count, llvm.loop.unroll_and_jam, llvm.loop.vectorize, llvm.loop.interleave, llvm.loop.distribute]
makes-late-errors: [-Werror, -Werror=pass-failed, "-Werror=frame-larger-than*", -Werror=attribute-warning, -Werror=inline-asm,
                    -Werror=backend-plugin]
# Every back end takes the intrinsics whose names start so.
harmless-intrinsics: ["@llvm.lifetime.", "@llvm.dbg.", "@llvm.memcpy.", "@llvm.memmove.", "@llvm.memset.", "@llvm.invariant.",
                      "@llvm.experimental.noalias.", "@llvm.assume", "@llvm.expect.", "@llvm.is.constant.", "@llvm.objectsize."]
# Flags that an instruction is tried with, besides -mllvm.
steers-back-end: ["-O*", "-m*cumode", "-m*wavefrontsize64", "-mcode-object-version=*", "-m*tgsplit"]

# A folder that holds one of these is a ROCm installation.
installation-marks: [include/hip/hip_version.h, .info/version, share/hip/version]
# So is a folder at such a path,
installation-paths: [/opt/rocm, "/opt/rocm-[0-9]*"]
# or one with such a name that does not exist on this machine.
installation-names: [rocm, "rocm-[0-9]*", "core-[0-9]*", rocm_dist, "_rocm_sdk_*", "therock*"]
# A prefix that holds one of these has other software besides ROCm.
shared-prefix-marks: [conda-meta, include/stdio.h, include/zlib.h]
# Compilers search these without being told to.
host-include-folders: [/usr/include, /usr/local/include, /usr/include/x86_64-linux-gnu]

# In such a shared include folder, the files and folders with these names are ROCm's.
rocm-headers: [hip, hsa, "hsakmt*", "amd_comgr*", "amd_smi*", "amd-dbgapi*", "amdsmi*", "hipblas*", hipcub, "hipdnn*", "hipfft*",
               hipfort, "hiprand*", "hipsolver*", "hipsparse*", "hiptensor*", miopen, migraphx, oam, "rccl*", "rocalution*",
               "rocblas*", rocdecode, "rocfft*", rocjpeg, "rocm-core*", "rocm_*", rocprim, "rocprofiler*", "rocrand*",
               "rocsolver*", "rocsparse*", "roctracer*", "roctx*", rocwmma, ck, ck_tile]

# Packages of Spack, Nix and CMake have those names, or these.
rocm-packages: [hip-lang, hipcc, hiprtc, clr, "rocm-*", "hsa-*", comgr, llvm-amdgpu, miopen-hip, rocthrust, "composable?kernel*"]
cmake-folders: [lib/cmake, lib64/cmake, lib/x86_64-linux-gnu/cmake]
# What hip::host once defined. It stands in for an old ROCm that is not on this machine.
retired-hip-definitions: [__HIP_PLATFORM_HCC__=1]

# What a HIP program is linked to, in a tree, and the libraries that must not come from the host when it is.
hip-runtime: lib/libamdhip64.so
rocm-libraries: ["libamdhip64.*", "libamd_comgr*", "libhsa*", "libhiprtc*", "librocprofiler-register*"]
