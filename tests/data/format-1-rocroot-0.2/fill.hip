extern "C" __attribute__((global)) void fill(int* p) { p[0] = p[1] + 1; }
