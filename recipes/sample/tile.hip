#include <hip/hip_runtime.h>

constexpr int tile_size = 16;

extern "C" __global__ void transpose(const float* in, float* out, int width) {
  __shared__ float tile[tile_size][tile_size + 1];
  const int x = blockIdx.x * tile_size;
  const int y = blockIdx.y * tile_size;
  tile[threadIdx.y][threadIdx.x] = in[(y + threadIdx.y) * width + x + threadIdx.x];
  __syncthreads();
  out[(x + threadIdx.y) * width + y + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
