rocroot: 1
name: stored
vars: {version: 2.0.0}
source:
  - url: core-${{ version }}.tar.gz
    sha256: 251331251934a6cc4915503e22348f88051c4d718e270013130e52f8257d20b8
    exclude: [lib/libextra*]
  - url: blas-${{ version }}.tar.gz
    sha256: b2b32fee94b363f9c13805d76f89ff0853c782aecff8a781c469d74d7d34ad4b
    from: .
    into: .
targets: [gfx90a]
steps:
  - copy: {path: include/base.h, to: include/copy.h}
needs: {librocblas.so: ["share/doc/rocblas/*"]}
require:
  libraries: [librocblas.so, libfilter.so]
  host-libraries: [libatomic.so.1]
  kernels: [{source: fill.hip, records: records.json, limits: {scratch: 0}}]
waive:
  - {check: exec-stack, path: "lib/libbase*", reason: our hosts allow it}
outputs:
  sdk: {}
  runtime: {closure: [librocblas.so], targets: [gfx90a], layout: flat, archive: tar.gz}
