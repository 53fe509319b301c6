description: llama.cpp with GGML_HIP=ON
read-from:
  - ggml-org/llama.cpp at 047c774, ggml/src/ggml-hip/CMakeLists.txt
require:
  profiles: [cmake-hip]
  libraries: [libhipblas.so, librocblas.so]
  files:
    - lib/cmake/hipblas/hipblas-config.cmake
    - lib/cmake/rocblas/rocblas-config.cmake
