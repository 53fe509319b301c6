# What a library opens while it runs, which its NEEDED entries do not show. A name is a library that it
# looks for as dlopen does; a path is a glob from the tree's root.
#   needs: it fails without them.   uses: a closure takes them along if the release has them.
libamdhip64.so:
  needs: ["libamd_comgr.so.*"]
libhiprtc.so:
  needs: ["libamd_comgr.so.*", "libhiprtc-builtins.so.*"]
libamd_comgr_loader.so:
  needs: ["libamd_comgr.so.*"]
libhsa-runtime64.so:
  uses: [libhsa-amd-aqlprofile64.so]
libMIOpen.so:
  uses: ["libMIOpenCK*.so"]
librocfft.so:
  uses: ["lib/rocfft/**"]
librccl.so:
  uses: ["share/rccl/**"]
libdrm_amdgpu.so:
  uses: ["**/libdrm/amdgpu.ids"]
librocm_sysdeps_drm_amdgpu.so:
  uses: ["**/libdrm/amdgpu.ids"]
