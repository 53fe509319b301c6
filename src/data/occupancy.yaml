# What limits how many waves a GPU runs at once. The first row that matches a processor holds, and a processor
# that matches none has no occupancy. bench/check_kernels.py compares the rows with a compiler's remarks.
#
#   waves    the most that one SIMD runs
#   vgprs    the vector registers of one SIMD, for a wave of `width` lanes
#   granule  they are handed out in multiples of this
#   step     a kernel's descriptor counts them in units of this
#   lds      the KiB of one compute unit
#   simds    those of one compute unit. Where that is 2, a kernel may ask for a pair of units
#   sgprs    the most scalar registers that still allow `waves` waves, one fewer, and so on
- processors: ["gfx8??", "gfx90[0-9c]", gfx9-generic]
  limits: {waves: 10, width: 64, vgprs: 256, granule: 4, step: 4, lds: 64, simds: 4, sgprs: [80, 88, 100]}
- processors: [gfx90a, "gfx94?", gfx9-4-generic]
  limits: {waves: 8, width: 64, vgprs: 512, granule: 8, step: 8, lds: 64, simds: 4, sgprs: [100]}
- processors: [gfx950]
  limits: {waves: 8, width: 64, vgprs: 512, granule: 8, step: 8, lds: 160, simds: 4, sgprs: [100]}
- processors: ["gfx101?", gfx10-1-generic]
  limits: {waves: 20, width: 32, vgprs: 1024, granule: 8, step: 8, lds: 64, simds: 2}
- processors: [gfx1100, gfx1101, gfx1151, "gfx120?", gfx12-generic]
  limits: {waves: 16, width: 32, vgprs: 1536, granule: 24, step: 8, lds: 64, simds: 2}
- processors: ["gfx103?", gfx10-3-generic, "gfx11??", "gfx11-*generic"]
  limits: {waves: 16, width: 32, vgprs: 1024, granule: 16, step: 8, lds: 64, simds: 2}
- processors: ["gfx125*", gfx12-5-generic]
  limits: {waves: 16, width: 32, vgprs: 1024, granule: 16, step: 16, lds: 320, simds: 4}
