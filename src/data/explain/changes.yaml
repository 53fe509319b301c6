# The kinds of change that `diff` and `bump` report, and the checks that only they make.
symbol-clash:
  title: symbols that two files in one process define
  meaning: |
    ld.so binds each call to the first file in the process that defines the symbol. Here that is not the file
    that the call was meant for. A typical case is a library of yours that exports its own LLVM, and a
    release that starts to load a shared one. Weak symbols, symbols of different versions and symbols that
    nothing looks up are harmless, and are not reported.
  fix: |
    Hide one copy: link your library with a version script, -fvisibility=hidden or -Wl,--exclude-libs,ALL.
    If both copies are the release's, load only one of the two libraries.
breaking:
  title: changes that break code
  meaning: |
    A change between the two releases breaks what you use. `rocroot explain KIND` explains each kind.
  fix: |
    Mend your code. To accept a change, waive it with its kind as `check` and its name as `subject`, or give
    `diff` an earlier JSON report as --baseline.
api:
  title: headers that were not compared
  meaning: |
    The headers are compared with libclang. This check is skipped, with the reason, for whatever that could
    not cover, such as a header that does not compile. --verbose and the JSON report list each. If the headers
    differ and none can be read, the exit status is 2.
  fix: |
    Install libclang1-19, libclang-common-19-dev, libc6-dev and g++, and give tarballs, folders or recipes
    in place of manifests. To try your GPU code on the new release, use `rocroot probe --project`.
used-by:
  title: your own binaries do not fit the release
  meaning: |
    In `diff`, a binary that --used-by names needs a version of a library that the old release does not
    have, so it was built for another release and could not be checked. In `bump`, a change that ld.so will
    not notice reaches a binary under an output's `used-by`, such as a struct that grew.
  fix: |
    For `diff`, give the release that the binary was built for as OLD. For `bump`, build the binaries for the
    new release. Then waive the finding, with the change's name as its `subject`, until the bump is saved.

library-removed:
  title: libraries that are gone
  meaning: |
    The new release has no library of this name, in any version or folder. A private library, which the
    release only bundles for itself, counts as breaking only if your binaries name it in NEEDED.
  fix: |
    Stop linking to it, or ship it yourself.
soname-changed:
  title: libraries with a new SONAME
  meaning: |
    The SONAME is the name under which ld.so looks for a library. Binaries that were linked to the old
    release ask for the old name, and do not start.
  fix: |
    Build them again. The library's other changes say what that will not mend.
library-moved:
  title: libraries in another folder
  meaning: |
    The library is no longer where a RUNPATH, LD_LIBRARY_PATH or dlopen call for the old release looks. It
    is not breaking if a link is left in its old place.
  fix: |
    Search the new folder, or put a link in the old place with a `link` step.
machine-changed:
  title: libraries for another machine
  meaning: |
    The library is built for another processor or word size, and ld.so passes over it.
  fix: |
    Check that you have the download for your machine.
library-broken:
  title: libraries and programs that no longer load
  meaning: |
    The file is in both releases, but in the new one it needs a library or symbol that it cannot find, and a
    finding in the same report has the details. Or it asks for an executable stack: see `exec-stack`.
  fix: |
    Supply what it lacks. If every host has that library, list it under `require.host-libraries`.
header-removed:
  title: headers that are gone
  meaning: |
    An #include of this header now fails, or silently finds an older copy in /usr/include. A header in a
    folder such as `detail` or `internal` counts as breaking only if your sources include it.
  fix: |
    Include the header that the report names as its new place, if there is one.
header-broken:
  title: headers that no longer compile
  meaning: |
    The header, or one that it includes, gained an #error or includes a file that the release does not ship.
    Or C programs could include it, and now only C++ can.
  fix: |
    Do what the #error says, install the missing header on every build machine, or compile as C++.
package-removed:
  title: CMake and pkg-config packages that are gone
  meaning: |
    find_package() or pkg-config no longer finds the package under the release's prefix.
  fix: |
    Stop asking for it, or add its new place to CMAKE_PREFIX_PATH or PKG_CONFIG_PATH.
package-changed:
  title: CMake packages that a build no longer accepts
  meaning: |
    find_package() with the old version refuses the new package, or the package lost a target, or it needs
    another package that the release lacks. Most ROCm packages accept only requests for their own major version.
  fix: |
    Ask for the new version or for none, link to a target that is still there, and install what it needs.
path-removed:
  title: programs, bitcode and other public paths that are gone
  meaning: |
    Users find this file by its path: a program, a device library, a static library, a CMake module, or the
    name under which ld.so or the linker looks for a library.
  fix: |
    Use the new place that the report names, or restore the path with a `link` step.
api-removed:
  title: declarations that are gone
  meaning: |
    A function, type, field, enumerator or macro is no longer declared, or no longer by the header that
    declared it. A name that a macro now maps to another is still there.
  fix: |
    Change the sources that use it. `--used-by` with your sources says which they are.
api-changed:
  title: declarations that changed
  meaning: |
    A function has another signature, a struct another layout, or a constant another value. The effect says
    what follows. `source`: your code no longer compiles. `rebuild`: building again mends it. `silent`: it
    compiles or loads, and means something else. A struct that grows is silent while its library keeps its
    SONAME, since an old binary then gives the library too little memory.
  fix: |
    Build everything that uses it again, and generate any bindings again. After a new value, also check the
    numbers that you have stored or copied.
include-removed:
  title: standard headers that are no longer included
  meaning: |
    The release's headers no longer bring in this C or C++ header, so a source that relied on that lacks its names.
  fix: |
    Include it yourself.
body-changed:
  title: inline code that changed
  meaning: |
    An inline function, a template, a class's inline members or a function-like macro has another text. That
    code is compiled into yours. rocroot cannot tell whether it means something else.
  fix: |
    Read the header's change if you use it.
symbol-removed:
  title: symbols that a library no longer exports
  meaning: |
    A binary that imports the symbol, at that version, no longer loads or links. Instances of templates,
    inline functions and other C++ symbols that no header declares count as breaking only if your binaries
    import them.
  fix: |
    If the effect is `rebuild`, build again. Otherwise stop using it, or link to the library that has it now.
symbol-changed:
  title: symbols that changed
  meaning: |
    A variable has another size, a function became data or the reverse, or a symbol has no default version
    any more, so that old binaries load but nothing new can link to it.
  fix: |
    Build again. If the default version is gone, stop using the symbol.
target-removed:
  title: GPUs that are no longer served
  meaning: |
    A library has no code or data for this GPU any more, or the compiler no longer knows it. The compiler is
    asked only with --builtins. With --targets, only those GPUs count as breaking.
  fix: |
    Drop the GPU from your targets, or stay on the old release for it.
builtin-removed:
  title: builtins that are gone
  meaning: |
    The new compiler does not have this __builtin_amdgcn_ function. Builtins are compared with --builtins.
  fix: |
    Use its successor, under `#if __has_builtin(…)` if you must build with both.
builtin-changed:
  title: builtins that changed
  meaning: |
    The builtin has another signature, or it starts or stops compiling for some GPUs.
  fix: |
    `rocroot probe --builtin NAME` shows its signature and its state on each GPU.
kernel-worse:
  title: kernels that may be slower
  meaning: |
    On one GPU, the kernel now only traps, has lost its matrix instructions, spills or uses scratch more, or
    has lost occupancy. It is found with --kernels, and is not a breaking change.
  fix: |
    Time it on that GPU. __launch_bounds__ with a smaller block gives a kernel more registers.
floor-raised:
  title: newer system libraries that the host needs
  meaning: |
    The files that you ship need a newer glibc, libstdc++ or libgcc than before, and do not load on a host
    with an older one. A recipe's `require.glibc` says which glibc is acceptable.
  fix: |
    Raise your own minimum, or stay on the old release for older hosts.
toolchain-changed:
  title: new versions and commits
  meaning: |
    The release states another version of ROCm, HIP or clang, or another commit of one of its parts.
  fix: |
    Nothing, unless your build names clang's resource directory by its version. A `shim-clang` step keeps
    the old name working.
library-added:
  title: new libraries
  meaning: |
    The old release had no library of this name.
  fix: |
    Nothing.
needed-added:
  title: libraries that another now loads
  meaning: |
    A library has a new NEEDED entry.
  fix: |
    If you keep a list of files to ship, add it. An output's `closure` does that for you.
needed-removed:
  title: libraries that another no longer loads
  meaning: |
    A library has lost a NEEDED entry. That is breaking if it is known to open the other library with dlopen
    instead: ldd no longer shows the need, and a runtime that lacks the library fails only when it is called.
  fix: |
    Go on shipping a library that is opened with dlopen, if you call the functions that need it.
target-added:
  title: GPUs that are now served
  meaning: |
    A library has code or data for a GPU that it had none for.
  fix: |
    Nothing.
builtin-added:
  title: new builtins
  meaning: |
    The old compiler did not have this builtin.
  fix: |
    Nothing.
api-added:
  title: new declarations
  meaning: |
    The old headers did not declare this function, type, field, enumerator or macro.
  fix: |
    Nothing.
symbol-added:
  title: new symbols
  meaning: |
    The library did not export this symbol, or this version of it.
  fix: |
    Nothing. A binary that uses it will not run on the old release.
file-removed:
  title: other files that are gone
  meaning: |
    The file is not one that users find by its path, such as a library's own data.
  fix: |
    Nothing, unless your build or recipe names it.
file-added:
  title: other new files
  meaning: |
    The old release had no file at this path.
  fix: |
    Nothing.
