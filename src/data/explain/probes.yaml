builtin:
  title: builtins that are not shown to compile
  meaning: |
    The release's clang gave no ISA for a required builtin on a listed GPU.
      missing         the compiler has no such builtin
      needs-feature   this GPU lacks what it needs
      no-codegen      the back end fails or crashes
      wrong-code      it compiles, but not to the instruction in `emits`
      unknown-target  the compiler does not know the GPU
      not-run         no call could be formed, which says nothing about the compiler
      unevaluated     a scanned file could not be preprocessed, so its guards are unknown (a warning)
  fix: |
    Use another release, guard the use, narrow the rule's `targets`, or list a successor with `any-of`.

kernel-resources:
  title: kernels whose resources are not as required
  meaning: |
    overrun     a figure is past its limit, or changed under the compiler that recorded it
    stale       another compiler made the records, so they say nothing about this one
    rewritten   what --update-records changes (a note)
    worse       with --kernels, some kernels may be slower (a warning)
    unrecorded  kernels were added or removed since the records were written
    no-compile  the source does not compile for this GPU
  fix: |
    For an overrun, look at the kernel. For stale records, review the new figures and run with
    --update-records.

instructions:
  title: instructions that a library lacks
  meaning: |
    A rule under `require.instructions` names an instruction, and the code that one of its GPUs would load
    holds none. Often a guard in the source leaves that GPU out, and it takes a slow path or traps.
  fix: |
    Mend the guard or the build's flags, or narrow the rule's `targets`.

smoke:
  title: compiler drivers that do not work
  meaning: |
    A kernel that includes hip_runtime.h and calls sinf does not compile through the tree's own driver,
    compiles for another GPU or without the device library, or cannot be linked into a program. Or the
    driver takes a ROCm header, bitcode file or library from the host.
  fix: |
    Ship the HIP headers, the bitcode, ld.lld and libamdhip64. A `wrap` step can give the driver flags
    that it lacks.

run:
  title: faults in runs on a phantom GPU
  meaning: |
    The real runtime was started on a GPU that loads and launches kernels, but computes nothing.
      missing-library, missing-file  it failed after looking for this in vain
      no-code      a library has no code for this GPU
      refused      HIP turned down a launch or a code object, even if the program carried on
      unknown-gpu  the runtime is older than this GPU
      damaged, version  a library cannot be loaded
      symbol-clash  a library exports part of libstdc++, and another crashes on that
      no-kernel    it succeeded without launching a kernel, as a program does that falls back to the CPU
      timeout      it was stopped; the report says where it was
      failed       no cause was found; the report has its last words
      outside      a file of ROCm came from this machine, not from the input
      from-host    so did another library that the input needs (a warning)
  fix: |
    Ship the file that is named, or drop the target. A program must not check what its kernels compute.

project:
  title: errors in compiling the project
  meaning: |
    Files of the compilation database do not compile against the release. Each finding is one cause.
      compile-error        the compiler rejects the code, on the host or for a GPU
      missing-header       an included file does not exist; the build may generate it
      missing-rocm-header  the release has no such header
      missing-source       a listed source does not exist; the build may generate it
      from-host            a ROCm header or bitcode file came from this machine, not from the release
      old-errors           in a bump, the count of errors that the old release gives too (a warning)
  fix: |
    Run the finding's command to see all that the compiler says. Change the code, run the build steps
    that generate files, or leave files out with `exclude`.
