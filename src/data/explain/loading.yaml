soname-link:
  title: libraries that lack a name
  meaning: |
    ld.so looks for a library under its SONAME (libfoo.so.1), and the linker under its linker name
    (libfoo.so). One of these is missing from the library's folder. Libraries that the release bundles for
    its own use, as in lib/rocm_sysdeps/lib, need no linker name.
  fix: |
    A build adds the link, unless `normalize: {sonames: false}`.

needed-missing:
  title: libraries that are needed and absent
  meaning: |
    A program or library has a NEEDED or FILTER entry that no file of the tree answers to, and that is not
    one of the C and C++ runtimes that every host has. With a profile such as xla, it also means that the
    library is in the tree but not among the files that this consumer stages.
  fix: |
    Ship the library: an output's `closure` does that for you. If every host has it, list it under
    `require.host-libraries`. If one of your own binaries needs another, add that one to `used-by`.

host-library:
  title: libraries that a minimal host lacks
  meaning: |
    A file needs a library of the compiler's runtime, such as libatomic, that is not in the tree. A
    developer's machine has it, but a fresh RHEL, SLES or container image does not.
  fix: |
    Ship it with a `write` step, or have your users install it and list it under `require.host-libraries`.

load-refused:
  title: binaries that cannot start
  meaning: |
    A program names an ld.so that only the build machine had, or a file has packed (DT_RELR) relocations
    without asking glibc for them. No library that you add makes it load.
  fix: |
    Leave the file out, or use a release that was linked for the system's own glibc.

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
    so ldd passes and the first kernel launch fails. As a note, it means that an output leaves out
    something that only some calls need, and says which. A warning is for a library that is there only
    under another name, or for a MIOpen that starts the compiler of its build machine.
  fix: |
    Ship it where the library looks. An output's `closure` takes along all but the large optional
    libraries, such as rocSOLVER for hipBLAS; name one of those in the closure to ship it.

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
    two copies of the library's state. The copies that the compiler and the runtime each bundle in a
    private folder do not count.
  fix: |
    A build turns identical copies in one folder into links. Otherwise `remove` one, or `link` it.

runpath-absolute:
  title: search paths that do not move with the tree
  meaning: |
    A RUNPATH or RPATH has an entry that does not start with $ORIGIN. After a move it finds nothing, or
    the libraries of another installation. An empty entry, as in `$ORIGIN:`, is the working folder, so
    whoever can write there can have a library loaded.
  fix: |
    A build rewrites or drops the entry if the release shows that it is its own or the build machine's,
    and the edit can be made in place. Otherwise use a `set-runpath` step.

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
    A library has no code for a listed GPU, or cannot find its .kpack archives, its Tensile index or a file
    that the index names. It loads, and fails on that GPU at the first call that needs the missing part.
  fix: |
    Use a release that is built for the GPU, and copy a tree with its hidden folders. A gap that TheRock
    declares is only a warning.

device-code-partial:
  title: GPUs with only some of a library's code
  meaning: |
    A library has a code object for each source file and GPU. For this GPU, some are absent, so the
    kernels of those source files fail at launch. It also happens when a small kpack, such as one for
    gfx90a:xnack-, hides a whole one for gfx90a: the runtime opens only the closer fit.
  fix: |
    Leave out a kpack that hides another. Waive the finding if the library keeps those kernels for other
    GPUs on purpose.
