# How a closure finds the licence files of what it ships.
names: ["licen[sc]e*", "copying*", "copyright*", "notice*"]

# A licence belongs to the libraries named like a folder on its path: share/doc/rocblas to librocblas.
# These are the folders of libraries that are named otherwise.
components:
  libamdhip64.so: [hip, clr, hip-runtime-amd]
  libhiprtc.so: [hip, clr]
  libhiprtc-builtins.so: [hip, clr]
  libhsa-runtime64.so: [rocr, rocr-runtime]
  libhsa-amd-aqlprofile64.so: [aqlprofile]
  libroctx64.so: [roctracer]
  librocm_smi64.so: [rocm-smi-lib]
  libamd_smi.so: [amd-smi-lib]
  libMIOpen.so: [miopen-hip]
  libLLVM.so: [rocm-llvm]
  libclang-cpp.so: [llvm, rocm-llvm]
# These hold the files of many components.
shared-folders: [lib, lib64, bin, libexec, share, rocm_sysdeps, "*.libs", "_rocm_*"]
# What a library's name has beyond its component's.
affixes: [rocm_sysdeps_, lib, "64", .so]

# The parts that TheRock splits each of its artifacts into.
artifact-components: [lib, run, dev, doc, dbg, test]

# How an SBOM names a licence: a text has it if it has all these phrases. Case and line breaks do not count.
phrases:
  MIT: ["permission is hereby granted, free of charge", "shall be included in all copies or substantial portions of the software"]
  NCSA: ["university of illinois/ncsa", "to deal with the software without restriction"]
  BSD-3-Clause: ["redistribution and use in source and binary forms", "neither the name"]
  Apache-2.0: ["apache license", "version 2.0"]
  Apache-2.0 WITH LLVM-exception: ["llvm exceptions to the apache 2.0 license"]
  BSL-1.0: ["boost software license - version 1.0"]
  Zlib: ["altered source versions must be plainly marked as such", "this notice may not be removed or altered"]
  MPL-2.0: ["mozilla public license version 2.0"]
  # Their texts do not say which versions a project allows, which an SPDX identifier would.
  GPL: ["gnu general public license"]
  LGPL: ["gnu lesser general public license"]

# SPDX identifiers, with what Debian's copyright files call them. Any other licence is given by its name.
spdx:
  MIT: [Expat]
  NCSA: []
  BSD-2-Clause: []
  BSD-3-Clause: []
  Apache-2.0: [Apache-2]
  BSL-1.0: [Boost-1.0]
  ISC: []
  Zlib: []
  MPL-2.0: []
  GPL-2.0-or-later: [GPL-2+]
  GPL-3.0-or-later: [GPL-3+]
  LGPL-2.1-or-later: [LGPL-2.1+]
  LGPL-3.0-or-later: [LGPL-3+]
