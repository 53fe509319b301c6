# What a release offers to its users, and so what `diff` holds it to.

headers:
  # The folder that users put on their include path. The first that exists is taken.
  folders: [include, usr/include, "core*/include"]
  # A public header may include what is here, although it is not compared.
  other-folders: [lib/rocm_sysdeps/include, lib/llvm/include, "lib/llvm/lib/clang/*/include"]
  # Nothing below these is read.
  other-projects: ["**/llvm/include/**", "**/clang/*/include/**", "**/rocm_sysdeps/**", "lib/*/**/include/**",
                      "libhipcxx/**", "**/llvm/lib/cmake/**"]
  # Headers in these are reached only through public ones.
  private-folders: [internal, detail, details, "*_detail", impl, "__*"]
  # The same, for a name that is private in one project only. hipDNN's C API is in hipdnn/backend.
  private-paths: ["hipcub/*backend/*"]
  # Templates, GPU code, code for NVIDIA's platform and copies of other projects. Their
  # paths are compared, but they are not parsed. A `*` matches slashes too.
  unread:
    [ck/*, ck_tile/*, cuda/*, libhipcxx/*, nv/*, hipcub/*, rocprim/*, thrust/*, rocwmma/*, rocRoller/*,
     mxDataGenerator/*, nlohmann/*, flatbuffers/*, half/*, "*/nvidia_detail/*", "*/nvcc_detail/*", "*_nvcc.h",
     "*.f90", "*.mod"]
  # Megabytes of numbers, which would take a quarter of the time. Only their macros are read.
  tables: ["rocrand/rocrand_mrg*_precomputed.h", rocrand/rocrand_lfsr113_precomputed.h,
           rocrand/rocrand_xorwow_precomputed.h, "rocrand/*_constants.h", rocrand/rocrand_mtgp32_11213.h]
  # What hipcc and the hip CMake package define for a compile on the host, and what only adds declarations.
  defines: [__HIP_PLATFORM_AMD__, ROCBLAS_BETA_FEATURES_API]
  # Macros that users define themselves. It is a break when the headers stop testing one.
  switches: [__HIP_PLATFORM_HCC__, __HIP_PLATFORM_NVCC__]
  # A header that tests one of these is also read as GPU code.
  gpu-macros: [__HIP__, __HIPCC__, __HIP_DEVICE_COMPILE__, __HIP_CLANG_ONLY__, __AMDGCN__, __AMDGPU__]
  # Macros that headers test, but that a user of ROCm on Linux does not define to get more of the API.
  never-opted-in: ["_*", "WIN*", "*_WIN*", "*DOXYGEN*", "*CUDA*", "*NVCC*", "*DEBUG*", "*_EXPORT*", "*_STATIC_*", "*_BUILD*",
                   "*INTERNAL*", "*_NO_DEPRECATED*", "*ENDIAN*", SWIG, RC_INVOKED]

# Users find these by their paths, as they do headers, packages and libraries. Links are not followed.
public-paths:
  ["**/bin/*", llvm, amdgcn, lib/llvm/amdgcn, "**/amdgcn/bitcode/*.bc", "lib/*.a", "**/cmake/**/Find*.cmake", .info/version,
   share/hip/version]

# Copies of other projects' libraries. Changes to them count only for a user whose own binaries need them.
private-libraries: ["**/rocm_sysdeps/**", "**/llvm/lib/**", "lib/llvm-*/**", "lib/host-math/**", "lib/rdc/grpc/**"]
public-among-private: ["libomp*", "libgomp*", "libiomp*", "libclang_rt.*"]

# The user's files, beside C, C++ and CMake, that are searched for the release's names. Matched in lower case.
bindings:
  ["*.rs", "*.py", "*.pyx", "*.pxd", "*.jl", "*.go", "*.zig", "*.f", "*.f9[05]", "*.f0[38]", "*.cs", "*.java", "*.kt", "*.scala",
   "*.swift", "*.nim", "*.hs", "*.hsc", "*.ml", "*.lua", "*.rb", "*.js", "*.ts", "*.ex", "*.chpl", "*.odin", "*.mojo", "*.lisp"]
build-files: ["*.sh", "*.bzl", "*.bazel", "*.mk", makefile, meson.build, configure.ac]

# Where find_package() and pkg-config look, given the release as a prefix.
cmake-packages: ["lib/cmake/*/*", "lib64/cmake/*/*", "lib/*/cmake/*/*", "lib/*/cmake/*", "share/cmake/*/*", "share/*/cmake/*",
                 "lib/llvm/lib/cmake/*/*"]
pkgconfig-packages: ["lib/pkgconfig/*.pc", "lib64/pkgconfig/*.pc", "lib/*/pkgconfig/*.pc", "share/pkgconfig/*.pc"]

names:
  # Matched against each part of a qualified name.
  private: [detail, details, internal, impl, "*_impl", "*_detail", "_[a-z]*", "__hip_internal", "__hip_builtin_*", "__HIP_*",
            "__ockl_*", "__ocml_*", "__llvm_*"]
  bookkeeping-macros:
    ["_*", "*VERSION*", "*Version*", "*_version*", "*_MAJOR", "*_MINOR", "*_PATCH", "*_TWEAK", "*_SUFFIX", "*_EXPORT", "*DEPRECATED*", "*_H",
     "*_H_", "*_HPP", "*_HPP_", "*_INCLUDED", "*_INCLUDED_"]
  # Mangled names in std:: and __gnu_cxx::, also of their vtables, type information and static variables.
  cxx-library-symbols:
    ["_ZS[tabsiod]*", "_ZNS[tabsiod]*", "_ZNKS[tabsiod]*", "_ZT[VIST]S[tabsiod]*", "_ZT[VIST]NS[tabsiod]*", "_ZZNS[tabsiod]*",
     "_ZZNKS[tabsiod]*", "_ZGVZNS[tabsiod]*", "_ZGVZNKS[tabsiod]*", "_ZN9__gnu_cxx*", "_ZNK9__gnu_cxx*"]
  # Fields and constants that only hold space. Matched in lower case.
  reserved: ["*reserved*", "*padding*", "pad", "pad[0-9_]*", "_pad*", "unused*"]
  # An enumerator of such a name marks the end of its enum, if none is greater or another has its value.
  end-markers: ["*_LAST", "*_LAST_*", "*_COUNT", "*_END", "*_NUMBER", "*_NUM_*", "*Count", "*[a-z]Num[A-Z]*",
                "*_NUM", "*_RANGE", "*_SENTINEL", "*Last", "*Range"]
  # What a linker or compiler adds to a library for its own use.
  tool-symbols:
    [_init, _fini, _edata, _end, __bss_start, "__start_*", "__stop_*", "__hip_cuid_*", "__hip_fatbin*", "__hip_gpubin_handle*",
     "__omp_offloading_*", ".gomp_critical_user_*", "__odr_asan*", "__gcov*", "__llvm_profile_*"]

# All that a header may take from the host, beside the C++ library and the parser's own headers: the C
# library and the kernel's interface.
host-headers:
  [aio.h, alloca.h, ar.h, arpa, asm, asm-generic, assert.h, bits, byteswap.h, complex.h, cpio.h, ctype.h, dirent.h,
   dlfcn.h, elf.h, endian.h, err.h, errno.h, error.h, execinfo.h, fcntl.h, features.h, features-time64.h, fenv.h,
   fmtmsg.h, fnmatch.h, fpu_control.h, ftw.h, getopt.h, glob.h, gnu, grp.h, iconv.h, ifaddrs.h, inttypes.h,
   langinfo.h, libgen.h, libintl.h, limits.h, link.h, linux, locale.h, malloc.h, math.h, memory.h, mntent.h,
   monetary.h, mqueue.h, net, netdb.h, netinet, nl_types.h, paths.h, poll.h, pthread.h, pwd.h, regex.h, rpc, sched.h,
   search.h, semaphore.h, setjmp.h, signal.h, spawn.h, stdc-predef.h, stdint.h, stdio.h, stdlib.h, string.h,
   strings.h, sys, syscall.h, sysexits.h, syslog.h, tar.h, termios.h, tgmath.h, threads.h, time.h, uchar.h,
   ucontext.h, ulimit.h, unistd.h, utime.h, utmpx.h, values.h, wchar.h, wctype.h, wordexp.h]

# A host that can run any release has at least these, so a floor that stays below them breaks nobody. It is the
# libgcc of AlmaLinux 8, on which TheRock is built.
floors-of-every-host: {GCC: 7.0.0}
