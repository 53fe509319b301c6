# The libraries that a tree may leave to the machine it runs on: the C and C++ runtimes. A recipe or
# profile adds others under `host-libraries`.
#
# A reference with a symbol version says which library it is from. `symbols` (wildcards) and `lists`
# (files of names) serve only the references that have none. The lists are the names that glibc 2.36 exports.
# `install` marks a library that a minimal system lacks.
libraries:
  ld-linux*.so.*: {}
  libc.so.6: {}
  libanl.so.1: {}
  libdl.so.2: {}
  libpthread.so.0: {}
  librt.so.1: {}
  libutil.so.1: {}
  libresolv.so.2: {symbols: ["ns_*", "__res_*", "__b64_*", "inet_net*"]}
  libm.so.6: {lists: [symbols/libm.txt]}
  libmvec.so.1: {symbols: ["_ZGV*"], lists: [symbols/libm.txt]}
  libatomic.so.1:
    symbols: ["__atomic_*", "atomic_*"]
    install: the package is libatomic on RHEL, and libatomic1 on SLES, Debian and Ubuntu
  libgcc_s.so.1: {symbols: ["_Unwind_*", "__*[sdtxh][ifc][234]", "__gcc_*", "__emutls_*"]}
  libstdc++.so.6:
    symbols: ["_ZS[tabsiod]*", "_ZNS[tabsiod]*", "_ZNKS[tabsiod]*", "_Z[nd][wal]*", "_ZT[VIST]S[tabsiod]*", "_ZT[VIST]NS[tabsiod]*",
              "_ZT[IS][a-z]", "_Z*__cxxabiv1*", "_Z*__gnu_cxx*", "__cxa_*", "__gxx_*", __dynamic_cast, "__once_*", "_Unwind_*"]
    lists: [symbols/libm.txt]

# Where a host has ld.so.
interpreters: ["/lib*/ld-linux*.so.?", "/usr/lib*/ld-linux*.so.?", "/lib*/ld64.so.?"]

# libc is always loaded, and an extension module takes its symbols from the interpreter.
every-process:
  symbols: ["Py*", "_Py*"]
  lists: [symbols/libc.txt]

# `add` copies other libraries from the machine, but never these: they belong to its interpreter, drivers or glibc.
never-copied: ["libpython*", "libcuda.so*", "libnvidia-*", "libGL*.so*", "libEGL*.so*", "libOpenGL.so*", "libvulkan.so*", "libgbm.so*",
               "libdxcore.so*", "libnss_*", "libnsl.so.1", "libthread_db.so*"]

# Python has loaded these, so a module may use them without naming them.
loaded-by-python: [libm.so.6]

# The symbol versions whose newest use sets a floor for the host.
floors: [GLIBC, GLIBCXX, CXXABI, GCC]
# Versions that are not numbers, and the number that each came with. The first that matches counts.
named-versions:
  GLIBC_ABI_DT_RELR: GLIBC_2.36
  # GNU2_TLS, GNU_TLS and DT_X86_64_PLT came with 2.43, though some distributions added them to older
  # releases. Any other is newer still.
  "GLIBC_ABI_*": GLIBC_2.43
  CXXABI_FLOAT128: CXXABI_1.3.9
  CXXABI_TM_1: CXXABI_1.3.6
