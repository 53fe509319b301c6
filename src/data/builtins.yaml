# How to call the builtins whose signature does not say enough. Names are without __builtin_amdgcn_.
# A call may use the helpers in probe-prelude.hip: arg<T>() is a value that the compiler cannot know,
# the same in every lane; lane<T>() is one that differs between lanes.

# $ stands for the builtin. The first pattern that matches is used.
calls:
  # Only in AMD's fork, where the scope is a string. Upstream's av_ forms take a number.
  global_load_b128: $(lane<global<v4u>>(), "")
  global_store_b128: $(lane<global<v4u>>(), lane<v4u>(), "")
  av_load_b128: $(lane<global<vec<unsigned, 4>>>(), 0)
  av_store_b128: $(lane<global<vec<unsigned, 4>>>(), lane<vec<unsigned, 4>>(), 0)
  fence: $(__ATOMIC_SEQ_CST, "agent")
  is_invocable: ($(__builtin_amdgcn_s_sleep) ? 1 :0)
  processor_is: ($("gfx900") ? 1 :0)
  make_buffer_rsrc: __builtin_amdgcn_raw_buffer_load_b32($(arg<void*>(), 0, arg<int>(), arg<int>()), 0, 0, 0)

# Values for arguments that must be constants, where 0 is invalid or makes the call vanish. By position, from 0.
constants:
  "image_gather4_*": {0: 1}
  "image_load_*_v4f*": {0: 15}
  "image_sample_*_v4f*": {0: 15}
  "image_store_*_v4f*": {1: 15}
  "image_load_*": {0: 1}
  "image_sample_*": {0: 1}
  "image_store_*": {1: 1}
  "*load_lds": {2: 4}
  "[su]icmp*": {2: 32}
  "fcmp*": {2: 1}
  "bitop3_*": {3: 150}
  "atomic_[id][ne]c*": {2: __ATOMIC_RELAXED}
  # The front end takes any value for these, and the back end only a constant.
  interp_mov: {0: 0, 1: 0, 2: 0}
  interp_p1: {1: 0, 2: 0}
  interp_p2: {2: 0, 3: 0}
  interp_p1_f16: {1: 0, 2: 0, 3: 0}
  interp_p2_f16: {2: 0, 3: 0, 4: 0}

# Calls that fold away when every lane has the same arguments. Any other is found by a second try, which is slower.
per-lane: ["read*lane", "wave_reduce_*", wave_shuffle, "mbcnt_*", permlane64, "ballot_*"]

# Tried in turn for every other constant, until the front end accepts the call.
usual-constants: [0, 1, 4]

# The control that must compile, with the instruction it must give, and the one that must not.
controls:
  accepted: {call: __builtin_amdgcn_s_sleep(1), emits: s_sleep}
  rejected: __builtin_amdgcn_rocroot_control()

# Instructions that come from the probe kernel itself, and those that count only if there is no other.
harness: [s_endpgm, s_code_end, s_nop, v_nop, s_delay_alu, s_clause, "[sv]_mov_b??", v_dual_mov_b32, v_pk_mov_b32, "v_accvgpr_*",
          s_set_vgpr_msb]
incidental: ["s_wait*", "s_load_*", "s_setreg_imm32_b32", "global_wb", "global_prefetch_b8"]
