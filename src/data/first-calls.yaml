# The first calls that a user makes of each library, which `rocroot run` makes when it is given no command.
# Each must give 0, and one that starts with `launch` must launch a kernel: rocBLAS 5.7 gives 0 for a product
# whose code it cannot find. Of two libraries with one title, the first that is there counts.
#
# A call is a function and its arguments:
#   12, 0.5         a whole number, and a double
#   'text'          a string
#   int[1,2]        the address of such an array; float[1] too
#   &name, name     the address of a variable, which starts as 4 MiB of zeros, and the value in its first 8 bytes
#   &&name         the address of that address
#
# A, B and C are buffers on the GPU. ${…} stands for a value under `gemm`, and a call that lacks one is left out.
# `data` names the folder of the library's Tensile data.
# HIP has no such call, and counts the kernels that it copies and fills memory with.
before:
  - hipMalloc &A 16777216
  - hipMalloc &B 16777216
  - hipMalloc &C 16777216

libraries:
  libamdhip64.so:
    title: HIP
    calls:
      - hipStreamCreate &stream
      - hipMemsetAsync A 1 1048576 stream
      - hipMemcpy &host A 4096 2
      - hipDeviceSynchronize
  libhiprtc.so: &hiprtc
    title: hipRTC
    calls:
      - hiprtcCreateProgram &program 'extern "C" __global__ void sine(float* x) { x[threadIdx.x] = sinf(*x); }' 'sine.hip' 0 0 0
      - hiprtcCompileProgram program 0 0
      - hiprtcGetCode program &code
      - hipModuleLoadData &module &code
      - hipModuleGetFunction &kernel module 'sine'
      - launch hipModuleLaunchKernel kernel 1 1 1 64 1 1 0 0 &&A 0
  # Before ROCm 6, hipRTC's functions may be in HIP itself.
  libhiprtc-builtins.so: *hiprtc
  librocblas.so:
    title: rocBLAS
    data: rocblas
    calls:
      - rocblas_create_handle &handle
      - launch rocblas_saxpy handle 1000 float[1] A 1 B 1
      - launch rocblas_gemm_ex handle ${a} ${b} 256 256 256 ${one} A ${rocblas-in} 256 B ${rocblas-in} 256 ${one} C ${rocblas-out} 256 C ${rocblas-out} 256 ${rocblas-sum} 0 0 0
  libhipblas.so:
    title: hipBLAS
    data: rocblas
    calls:
      - hipblasCreate &handle
      - launch hipblasSaxpy handle 1000 float[1] A 1 B 1
      - launch hipblas${letter}gemm handle ${a} ${b} 256 256 256 ${one} A 256 B 256 ${one} C 256
  libhipblaslt.so:
    title: hipBLASLt
    data: hipblaslt
    calls:
      - hipblasLtCreate &handle
      - hipblasLtMatmulDescCreate &product ${lt-sum} ${lt-scale}
      - hipblasLtMatmulDescSetAttribute product 0 int[${a}] 4
      - hipblasLtMatmulDescSetAttribute product 1 int[${b}] 4
      - hipblasLtMatrixLayoutCreate &input ${lt-in} 256 256 256
      - hipblasLtMatrixLayoutCreate &output ${lt-out} 256 256 256
      - launch hipblasLtMatmul handle product ${one} A input B input ${one} C output C output 0 0 0 0
  librocfft.so:
    title: rocFFT
    calls:
      - rocfft_setup
      - rocfft_plan_create &plan 0 0 0 1 int[1000,0] 1 0
      - launch rocfft_execute plan &A 0 0
  libhipfft.so:
    title: hipFFT
    calls:
      - hipfftPlan1d &plan 1000 41 1
      - launch hipfftExecC2C plan A B -1
  librocrand.so:
    title: rocRAND
    calls:
      - rocrand_create_generator &generator 400
      - launch rocrand_generate_uniform generator A 1000
  libhiprand.so:
    title: hipRAND
    calls:
      - hiprandCreateGenerator &generator 400
      - launch hiprandGenerateUniform generator A 1000
  librocsolver.so:
    title: rocSOLVER
    calls:
      - rocblas_create_handle &handle
      - launch rocsolver_sgetrf handle 8 8 A 8 B C
  libhipsolver.so:
    title: hipSOLVER
    calls:
      - hipsolverCreate &handle
      - launch hipsolverSgetrf handle 8 8 A 8 0 0 B C
  librocsparse.so:
    title: rocSPARSE
    calls:
      - rocsparse_create_handle &handle
      - launch rocsparse_sgthr handle 100 A B C 0
  libhipsparse.so:
    title: hipSPARSE
    calls:
      - hipsparseCreate &handle
      - launch hipsparseXcoo2csr handle A 100 100 B 0
  libMIOpen.so:
    title: MIOpen
    calls:
      - miopenCreate &handle
      - miopenCreateTensorDescriptor &tensor
      - miopenSet4dTensorDescriptor tensor 1 1 8 32 32
      - miopenCreateActivationDescriptor &relu
      - miopenSetActivationDescriptor relu 3 1.0 0.0 1.0
      - launch miopenActivationForward handle relu float[1] tensor A float[0] tensor B
      # The kernel behind dropout includes rocRAND's headers.
      - miopenCreateDropoutDescriptor &dropout
      - miopenDropoutGetStatesSize handle &size
      - launch miopenSetDropoutDescriptor dropout handle 0.0 C size 1 0 0 0
  librccl.so:
    title: RCCL
    calls:
      - ncclCommInitAll &group 1 0
      - launch ncclAllReduce A B 1000 7 4 group 0

# The values for a matrix product of each type, as the libraries' headers number them. The first type and layout
# that a library has data for is used. The floats 0 and 1.875 have the bytes of the double 1.
gemm:
  layouts:
    NN: {a: 111, b: 111}
    TN: {a: 112, b: 111}
    NT: {a: 111, b: 112}
    TT: {a: 112, b: 112}
  types:
    f32: {letter: S, one: "float[1]", rocblas-in: 151, rocblas-out: 151, rocblas-sum: 151, lt-in: 0, lt-out: 0, lt-sum: 2, lt-scale: 0}
    f16: {one: "float[1]", rocblas-in: 150, rocblas-out: 150, rocblas-sum: 151, lt-in: 2, lt-out: 2, lt-sum: 2, lt-scale: 0}
    bf16: {one: "float[1]", rocblas-in: 168, rocblas-out: 168, rocblas-sum: 151, lt-in: 14, lt-out: 14, lt-sum: 2, lt-scale: 0}
    f64: {letter: D, one: "float[0,1.875]", rocblas-in: 152, rocblas-out: 152, rocblas-sum: 152, lt-in: 1, lt-out: 1, lt-sum: 7, lt-scale: 1}
    i8: {one: "int[1]", rocblas-in: 160, rocblas-out: 162, rocblas-sum: 162, lt-in: 3, lt-out: 10, lt-sum: 9, lt-scale: 10}
    c32: {letter: C, one: "float[1,0]", rocblas-in: 154, rocblas-out: 154, rocblas-sum: 154}
    c64: {letter: Z, one: "float[0,1.875,0,0]", rocblas-in: 155, rocblas-out: 155, rocblas-sum: 155}

# ROCm's data and helper programs, as wildcards of a whole path. A run must find them in its input.
rocm-files: ["/opt/rocm*", "*/rocblas/library*", "*/rocblas/*/library*", "*/hipblaslt/library*", "*/hipsparselt/library*",
             "*/TensileLibrary*", "*/rocfft_rtc_helper", "*/rocfft_kernel_cache*", "*/share/miopen/db*", "*/share/rccl/*",
             "*/hipdnn_plugins/*", "*.kpack", "*/amdgcn/bitcode/*", "*/include/hip/*", "*/include/rocrand/*", "*/bin/hipcc*",
             "*/bin/amdclang*"]
