# Every check, for `rocroot explain`, the headings of reports and the names that a waiver may give.
link-dangling:
  title: links that lead nowhere
  meaning: |
    A symbolic link's target is not in the tree. Often it was written from the tree's root rather than
    from the link's own folder. Bazel and `cp -L` stop at such a link.
  fix: |
    A build repairs the link when just one file can be meant, and otherwise removes it with a warning.
    A `link` step puts the right one there.
link-loop:
  title: links that loop
  meaning: |
    Either a chain of links never ends, or a link leads to a folder from which it is reached again. The
    second kind resolves, yet makes every recursive glob endless. `ln -s` makes one when the name that it
    is given already leads to a folder.
  fix: |
    A build removes the loops that the release has. If a step made it, delete the step: the release
    probably ships that link by now.
link-escape:
  title: links that lead out of the tree
  meaning: |
    A link climbs above the tree's root, so what it leads to depends on where the tree is put.
  fix: |
    Drop it with a `remove` step, or point it at a file of the tree with a `link` step.
link-absolute:
  title: absolute links
  meaning: |
    A link's target starts with a slash, so it does not move with the tree.
  fix: |
    A build makes it relative when its tail names a file of the tree. It leaves a link into /usr, /lib
    and the like alone; use a `link` or `remove` step for that.
soname-link:
  title: libraries that lack a name
  meaning: |
    ld.so looks for a library under its SONAME (libfoo.so.1), and the linker under its linker name
    (libfoo.so). One of these is missing from the library's folder.
  fix: |
    A build adds the link, unless `normalize: {sonames: false}`.
needed-missing:
  title: libraries that are needed and absent
  meaning: |
    A program or library has a NEEDED entry that no file of the tree answers to, and that is not one of
    the C and C++ runtimes that every host has. With a profile such as xla, it also means that the
    library is in the tree but not among the files that this consumer stages.
  fix: |
    Ship the library: an output's `closure` does that for you. If every host has it, list it under
    `require.host-libraries`.
needed-unreachable:
  title: libraries that are in the tree but out of reach
  meaning: |
    The NEEDED library is in the tree, but not on the search path of the file that needs it. A RUNPATH
    serves only its own file, so this often works by luck, when something else has loaded it first.
  fix: |
    Add the folder with a `set-runpath` step, or use `layout: flat`.
dlopen-missing:
  title: files that are opened at run time and absent
  meaning: |
    A library opens this one with dlopen, or reads this data, while it runs. No NEEDED entry shows it,
    so ldd passes and the first kernel launch fails.
  fix: |
    Ship it where the library looks. An output's `closure` takes it along.
symbol-unresolved:
  title: symbols that nothing defines
  meaning: |
    A file imports a symbol, or a symbol version, that none of the libraries it loads defines. Weak
    imports do not count.
  fix: |
    Take both libraries from one release. A plug-in that gets symbols from its program can be waived.
duplicate-library:
  title: libraries that are there twice
  meaning: |
    Several separate files have one SONAME. They waste space, and a process that opens two of them has
    two copies of the library's state.
  fix: |
    A build turns identical copies in one folder into links. Otherwise `remove` one, or `link` it.
runpath-absolute:
  title: search paths that do not move with the tree
  meaning: |
    A RUNPATH or RPATH has an entry that does not start with $ORIGIN. After a move it finds nothing, or
    the libraries of another installation.
  fix: |
    A build rewrites or drops the entry when that can be done in place and changes nothing that is
    found. Otherwise use a `set-runpath` step.
path-leak:
  title: paths of the build machine
  meaning: |
    A CMake file, a .pc file or a script's #! line names a folder of the machine that built the release.
  fix: |
    A build rewrites the path when its tail names a file of the tree, and has a script find its
    interpreter on PATH. Otherwise use a `replace` step.
reference-broken:
  title: packages that refer to missing files
  meaning: |
    A CMake package or .pc file names a library, folder or script that is not in the tree, so
    find_package fails. Renaming a library, or leaving one out, does this.
  fix: |
    Ship the file, leave the package out as well, or follow a `move` with a `replace` step.
exec-stack:
  title: libraries that ask for an executable stack
  meaning: |
    glibc 2.41 and later refuse to dlopen such a library, so Python and Julia cannot load it there.
  fix: |
    Use a release that fixes it. Waive it if your users' systems are older.
glibc-floor:
  title: files that need a newer glibc
  meaning: |
    A file uses a symbol version past `require.glibc`, so it does not load on the oldest system that
    you support.
  fix: |
    Leave the file out, raise the limit, or use a release that was built on an older system.
elf-damaged:
  title: damaged binaries
  meaning: |
    A program, a library or an offload bundle in one is cut short or garbled. patchelf before 0.19 does
    this to libraries whose device code was split off.
  fix: |
    Take the file from the release again, and change its RUNPATH only with a `set-runpath` step.
device-code:
  title: GPUs without code or data
  meaning: |
    A library has no code for a listed GPU, or cannot find its .kpack archives or Tensile data. It loads,
    and fails at the first launch on that GPU.
  fix: |
    Use a release that is built for the GPU, and copy a tree with its hidden folders. A gap that TheRock
    declares is only a warning.
builtin:
  title: builtins that do not compile
  meaning: |
    The release's clang gave no ISA for a required builtin on a listed GPU.
      missing         the compiler has no such builtin
      needs-feature   this GPU lacks what it needs
      no-codegen      the back end fails or crashes
      wrong-code      it compiles, but not to the instruction in `emits`
      unknown-target  the compiler does not know the GPU
      not-run         no call could be formed, which says nothing about the compiler
  fix: |
    Use another release, guard the use, narrow the rule's `targets`, or list a successor with `any-of`.
kernel-resources:
  title: kernels whose resources are not as required
  meaning: |
    overrun     a figure is past its limit, or changed under the compiler that recorded it
    stale       another compiler made the records, so they say nothing about this one
    unrecorded  kernels were added or removed since the records were written
    no-compile  the source does not compile for this GPU
  fix: |
    For an overrun, look at the kernel. For stale records, review the new figures and run with
    --update-records.
smoke:
  title: compiler drivers that do not work
  meaning: |
    A kernel that includes hip_runtime.h and calls sinf does not compile through the tree's own driver,
    or compiles only with the host's headers or without the device library.
  fix: |
    Ship the HIP headers and the bitcode. A `wrap` step can give the driver flags that it lacks.
required:
  title: required files that are missing
  meaning: |
    The recipe or a profile requires a library or file that the tree does not have.
  fix: |
    Use a release that has it, name its successor with `any-of`, or drop the requirement.
stale-step:
  title: lines of the recipe that no longer fit
  meaning: |
    A step's input matches nothing, or what it would make is in the way of something else. The release
    has changed under the recipe.
  fix: |
    Update or delete the step. `optional: true` suits a step that only some releases need.
stale-waiver:
  title: waivers that match nothing
  meaning: |
    The fault that the waiver was written for is gone. Left in place, it would hide its return.
  fix: |
    Delete the waiver.
modified:
  title: files that differ from the manifest
  meaning: |
    A file of a sysroot was edited, added or removed after it was built.
  fix: |
    Build it again. To keep a change, make it a step of the recipe.
