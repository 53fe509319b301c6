// Watches a few functions of the runtime, for what the driver cannot see: the launches and code objects that
// HIP refuses, and which kernels are HIP's own.
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#include "phantom/phantom.h"

static int take_name_if_it_matches(struct dl_phdr_info* library, size_t size, void* name) {
  (void)size;
  if (!strstr(basename(library->dlpi_name), *(const char**)name)) return 0;
  *(const char**)name = library->dlpi_name;
  return 1;
}

// A library that came in with a plug-in is out of RTLD_NEXT's reach, and auditwheel adds to its name.
static void* function_of(const char* library, void** cache, const char* name) {
  if (!*cache && dl_iterate_phdr(take_name_if_it_matches, &library))
    *cache = dlsym(dlopen(library, RTLD_LAZY | RTLD_NOLOAD), name);
  return hidden_function(cache, name);
}

static const char* library_at(long address) {
  Dl_info place;
  return dladdr((void*)address, &place) ? place.dli_fname : "";
}

static void record_refusal(enum PhantomEvent event, int error, const char* file) {
  static void* function;
  const char* (*name_of)(int) = function_of("libamdhip64", &function, "hipGetErrorName");
  char text[PATH_MAX];
  snprintf(text, sizeof text, "%s %s", name_of ? name_of(error) : "hipErrorNotSupported", file ? file : "");
  record(event, text);
}

// None of these functions takes a floating-point value, so passing on as many words as the longest has serves
// all.
#define WORDS                                                                                             \
  long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, long l, long m, \
      long n
enum { hip_not_supported = 801 };

#define WATCH(name, event, file)                                                                 \
  EXPORTED int name(WORDS) {                                                                     \
    static void* function;                                                                       \
    int (*real)(WORDS) = function_of("libamdhip64", &function, #name);                           \
    const int error = real ? real(a, b, c, d, e, f, g, h, i, j, k, l, m, n) : hip_not_supported; \
    if (error != 0) record_refusal(event, error, file);                                          \
    return error;                                                                                \
  }

#define CALLER library_at((long)__builtin_return_address(0))

WATCH(hipLaunchKernel, event_refused_launch, library_at(a))
WATCH(hipLaunchKernel_spt, event_refused_launch, library_at(a))
WATCH(hipLaunchByPtr, event_refused_launch, library_at(a))
WATCH(hipExtLaunchKernel, event_refused_launch, library_at(a))
WATCH(hipLaunchCooperativeKernel, event_refused_launch, library_at(a))
WATCH(hipModuleLaunchKernel, event_refused_launch, CALLER)
WATCH(hipExtModuleLaunchKernel, event_refused_launch, CALLER)
// The same function, as ROCm 5 and 6 name it.
WATCH(_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j,
      event_refused_launch, CALLER)
WATCH(hipModuleLoad, event_refused_code, (const char*)b)
WATCH(hipModuleLoadData, event_refused_code, "")
WATCH(hipModuleLoadDataEx, event_refused_code, "")

enum { most_hip_kernels = 256 };
static uint64_t hip_kernels[most_hip_kernels];
static unsigned hip_kernel_count;

bool is_kernel_of_hip(uint64_t kernel) {
  for (unsigned i = 0; i < most_hip_kernels && hip_kernels[i] != 0; ++i) {
    if (hip_kernels[i] == kernel) return true;
  }
  return false;
}

// HIP looks up each kernel by its name. Those that it copies and fills memory with have a prefix.
EXPORTED int hsa_executable_get_symbol_by_name(uint64_t executable, const char* name, const void* agent,
                                               uint64_t* symbol) {
  static void *find_function, *describe_function;
  int (*find)(uint64_t, const char*, const void*, uint64_t*) =
      function_of("libhsa-runtime64", &find_function, __func__);
  int (*describe)(uint64_t, int, void*) =
      function_of("libhsa-runtime64", &describe_function, "hsa_executable_symbol_get_info");
  const int error = find(executable, name, agent, symbol);
  enum { kernel_object = 22 };
  uint64_t kernel = 0;
  if (error == 0 && strstr(name, "__amd_rocclr_") == name && describe(*symbol, kernel_object, &kernel) == 0 &&
      kernel != 0)
    hip_kernels[__atomic_fetch_add(&hip_kernel_count, 1, __ATOMIC_RELAXED) % most_hip_kernels] = kernel;
  return error;
}
