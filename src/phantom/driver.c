// Answers the requests of /dev/kfd, as Linux's kfd_ioctl.h defines them, and the calls that ROCr makes of
// libdrm. That header is not included, since the one of an old system lacks the newer requests.
//
// One sparse file in memory stands for the driver, the render node and all of the GPU's memory. An allocation
// is a stretch of that file, which the runtime maps.
#include <errno.h>
#include <fcntl.h>
#include <linux/ioctl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "phantom/phantom.h"

// run/gpu.cpp gives the GPU this number too.
enum { gpu_id = 4242 };

// Memory is handed out in blocks of 64 KiB. A handle holds the first block and the number of blocks.
enum { block_bits = 16 };
static const uint64_t doorbells_offset = 1ULL << 47;
static uint64_t next_block = 1;

static uint64_t offset_of(uint64_t handle) { return handle >> 32 << block_bits; }
static uint64_t size_of(uint64_t handle) { return (handle & UINT32_MAX) << block_bits; }

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static int memory_file(void) {
  static int file;
  static pid_t owner;  // a forked child opens the driver anew
  pthread_mutex_lock(&mutex);
  if (owner != getpid()) {
    owner = getpid();
    file = memfd_create("phantom-gpu", MFD_CLOEXEC);
    if (ftruncate(file, 2 * doorbells_offset) != 0) file = -1;
  }
  pthread_mutex_unlock(&mutex);
  return file;
}

int open_driver(int flags) { return fcntl(memory_file(), flags & O_CLOEXEC ? F_DUPFD_CLOEXEC : F_DUPFD, 3); }

// The kernel gives an error where a read would crash. The first block is never handed out.
bool is_readable(const void* address) { return pwrite(memory_file(), address, 64, 0) == 64; }

uint64_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

// Events, which the runtime sleeps on while it waits for a signal.

enum { most_events = 4096 };
static struct { bool exists, is_set, resets_itself; } events[most_events];
static pthread_cond_t event_was_set = PTHREAD_COND_INITIALIZER;

void set_event(uint32_t id) {
  pthread_mutex_lock(&mutex);
  events[id % most_events].is_set = true;
  pthread_cond_broadcast(&event_was_set);
  pthread_mutex_unlock(&mutex);
}

static int create_event(void* request) {
  struct {
    uint64_t page_offset;
    uint32_t trigger_data, type, resets_itself, node, id, slot;
  }* event = request;
  pthread_mutex_lock(&mutex);
  uint32_t id = 1;
  while (id < most_events && events[id].exists) ++id;
  if (id < most_events) events[id] = (__typeof__(*events)){true, false, event->resets_itself};
  pthread_mutex_unlock(&mutex);
  event->id = event->slot = event->trigger_data = id;
  return id < most_events ? 0 : ENOSPC;
}

typedef struct {
  struct {
    char details[40];
    uint32_t id, padding;
  } * events;
  uint32_t count, wants_all, milliseconds, has_timed_out;
} Wait;

static bool take_events(const Wait* wait) {
  uint32_t set = 0;
  for (uint32_t i = 0; i < wait->count; ++i) set += events[wait->events[i].id % most_events].is_set;
  if (set < (wait->wants_all ? wait->count : 1)) return false;
  for (uint32_t i = 0; i < wait->count; ++i) {
    const uint32_t id = wait->events[i].id % most_events;
    if (events[id].resets_itself) events[id].is_set = false;
  }
  return true;
}

// Of several threads that wait for one event, only one gets it. So a wait is cut short after 10 ms, and the
// runtime then looks at its signals again.
static void wait_for_events(Wait* wait) {
  complete_packets();
  struct timespec end;
  clock_gettime(CLOCK_REALTIME, &end);
  const long later = end.tv_nsec + (wait->milliseconds < 10 ? wait->milliseconds : 10) * 1000000L;
  end = (struct timespec){end.tv_sec + later / 1000000000, later % 1000000000};
  wait->has_timed_out = false;
  pthread_mutex_lock(&mutex);
  while (!wait->has_timed_out && !take_events(wait))
    wait->has_timed_out = pthread_cond_timedwait(&event_was_set, &mutex, &end) != 0;
  pthread_mutex_unlock(&mutex);
}

// The other requests.

static int create_queue(void* request) {
  struct {
    uint64_t ring, write_index, read_index, doorbell_offset;
    uint32_t ring_size, gpu, type, percentage, priority, id;
  }* queue = request;
  // The other types are for the copy engines, which the runtime can do without.
  enum { aql_type = 2 };
  const int number = queue->type == aql_type ? add_queue(queue->read_index, queue->write_index) : -1;
  if (number < 0) return ENOMEM;
  queue->id = number;
  queue->doorbell_offset = doorbells_offset + sizeof(uint64_t) * number;
  return 0;
}

static void give_apertures(void* request) {
  struct Apertures {
    uint64_t lds, lds_end, scratch, scratch_end, memory, memory_end;
    uint32_t gpu, padding;
  };
  struct {
    struct Apertures* list;
    uint32_t count;
  }* wanted = request;
  const uint64_t lds = 1ULL << 48, scratch = 2ULL << 48;
  if (wanted->count > 0) {
    *wanted->list = (struct Apertures){lds,     lds + UINT32_MAX, scratch, scratch + UINT32_MAX,
                                       0x10000, (1ULL << 47) - 1, gpu_id,  0};
  }
  wanted->count = 1;
}

static int allocate(void* request) {
  struct {
    uint64_t address, size, handle, offset;
  }* memory = request;
  const uint64_t blocks = (memory->size >> block_bits) + 1;
  const uint64_t first = __atomic_fetch_add(&next_block, blocks, __ATOMIC_RELAXED);
  if (first + blocks > doorbells_offset >> block_bits) return ENOMEM;
  memory->handle = first << 32 | blocks;
  memory->offset = offset_of(memory->handle);
  return 0;
}

// A DMA-BUF is a file that holds the allocation's handle.
static int export_buffer(uint64_t handle) {
  const int file = memfd_create("phantom-buffer", MFD_CLOEXEC);
  return pwrite(file, &handle, sizeof handle, 0) == sizeof handle ? file : -1;
}

static uint64_t number_in(const char* variable) {
  uint64_t number = 0;
  for (const char* digit = first_value(variable); *digit; ++digit) number = number * 10 + (*digit - '0');
  return number;
}

// Gives an errno. Most requests have one or two fields that matter, which are picked by their place.
static int answer_kfd(unsigned number, void* request) {
  uint32_t* words = request;
  uint64_t* long_words = request;
  switch (number) {
    case 0x01:  // GET_VERSION
      words[0] = 1, words[1] = 17;
      return 0;
    case 0x02:  // CREATE_QUEUE
      return create_queue(request);
    case 0x03:  // DESTROY_QUEUE
      remove_queue(words[0]);
      return 0;
    case 0x05:  // GET_CLOCK_COUNTERS: the GPU's, the CPU's and the system's, then the last one's frequency
      long_words[0] = long_words[1] = long_words[2] = nanoseconds();
      long_words[3] = 1000000000;
      return 0;
    case 0x08:  // CREATE_EVENT
      return create_event(request);
    case 0x09:  // DESTROY_EVENT
      events[words[0] % most_events].exists = false;
      return 0;
    case 0x0a:  // SET_EVENT
      set_event(words[0]);
      return 0;
    case 0x0b:  // RESET_EVENT
      events[words[0] % most_events].is_set = false;
      return 0;
    case 0x0c:  // WAIT_EVENTS
      wait_for_events(request);
      return 0;
    case 0x12:  // GET_TILE_CONFIG: no tile modes, and an address layout of four pipes and four packers
      words[4] = words[5] = 0;
      words[7] = 0x242;
      return 0;
    case 0x14:  // GET_PROCESS_APERTURES_NEW
      give_apertures(request);
      return 0;
    case 0x16:  // ALLOC_MEMORY_OF_GPU
      return allocate(request);
    case 0x17:  // FREE_MEMORY_OF_GPU
      fallocate(memory_file(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset_of(long_words[0]),
                size_of(long_words[0]));
      return 0;
    case 0x18:  // MAP_MEMORY_TO_GPU
    case 0x19:  // UNMAP_MEMORY_FROM_GPU: it succeeded for as many GPUs as were asked for
      words[5] = words[4];
      return 0;
    case 0x21:  // SET_XNACK_MODE: a negative mode asks for the present one
      if ((int32_t)words[0] < 0) words[0] = number_in("HSA_XNACK");
      return 0;
    case 0x23:  // AVAILABLE_MEMORY
      long_words[0] = number_in("ROCROOT_PHANTOM_MEMORY");
      return 0;
    case 0x24:  // EXPORT_DMABUF
      words[3] = export_buffer(long_words[0]);
      return 0;
    case 0x04:  // SET_MEMORY_POLICY
    case 0x07:  // UPDATE_QUEUE
    case 0x11:  // SET_SCRATCH_BACKING_VA
    case 0x13:  // SET_TRAP_HANDLER
    case 0x15:  // ACQUIRE_VM
    case 0x1a:  // SET_CU_MASK
    case 0x1e:  // ALLOC_QUEUE_GWS
    case 0x20:  // SVM
    case 0x25:  // RUNTIME_ENABLE
      return 0;
    default:  // debuggers, profilers, and memory that is shared between processes
      return EINVAL;
  }
}

static int answer_drm(unsigned number, void* request) {
  enum { gem_mmap = 0x41, gem_va = 0x48, first_syncobj = 0xbf, last_syncobj = 0xcf };
  if (number == gem_mmap) *(uint64_t*)request = (uint64_t)(*(uint32_t*)request) << block_bits;
  if (number == first_syncobj) *(uint32_t*)request = 1;
  return number == gem_mmap || number == gem_va || (number >= first_syncobj && number <= last_syncobj)
             ? 0
             : EINVAL;
}

EXPORTED int ioctl(int file, unsigned long code, void* request) {
  const bool is_kfd = _IOC_TYPE(code) == 'K' && _IOC_SIZE(code) > 0;
  if (!is_kfd && _IOC_TYPE(code) != 'd') return syscall(SYS_ioctl, file, code, request);
  const int error = is_kfd ? answer_kfd(_IOC_NR(code), request) : answer_drm(_IOC_NR(code), request);
  if (error != 0) errno = error;
  return error != 0 ? -1 : 0;
}

// libdrm's own functions would want a real device node. A buffer object is an allocation's handle.

EXPORTED int drmOpenRender(void) { return open_driver(O_CLOEXEC); }
EXPORTED int amdgpu_device_get_fd(void) { return memory_file(); }
EXPORTED const char* amdgpu_get_marketing_name(void) { return "Phantom GPU"; }

EXPORTED int amdgpu_device_initialize(int file, uint32_t* major, uint32_t* minor, void** device) {
  (void)file;
  *major = 3, *minor = 64, *device = &next_block;
  return 0;
}

EXPORTED int amdgpu_device_initialize2(int file, bool shares, uint32_t* major, uint32_t* minor,
                                       void** device) {
  (void)shares;
  return amdgpu_device_initialize(file, major, minor, device);
}

EXPORTED int amdgpu_query_gpu_info(void* device, uint32_t* info) {
  (void)device;
  enum { words = 104, family = 3, counter_kilohertz = 18 };
  memset(info, 0, words * sizeof *info);
  info[family] = number_in("ROCROOT_PHANTOM_FAMILY");
  info[counter_kilohertz] = 100000;
  return 0;
}

EXPORTED int amdgpu_query_info(void* device, unsigned what, unsigned size, void* answer) {
  (void)device, (void)what;
  memset(answer, 0, size);
  return 0;
}

EXPORTED int amdgpu_bo_import(void* device, int type, uint32_t file, uint64_t handle_and_size[2]) {
  (void)device, (void)type;
  if (pread(file, handle_and_size, sizeof(uint64_t), 0) != sizeof(uint64_t)) return -EINVAL;
  handle_and_size[1] = size_of(handle_and_size[0]) - (1 << block_bits);
  return 0;
}

EXPORTED int amdgpu_bo_export(uint64_t handle, int type, uint32_t* name) {
  enum { dma_buf_type = 2 };
  *name = type == dma_buf_type ? (uint32_t)export_buffer(handle) : handle >> 32;
  return 0;
}

EXPORTED int amdgpu_bo_cpu_map(uint64_t handle, void** address) {
  *address =
      mmap(NULL, size_of(handle), PROT_READ | PROT_WRITE, MAP_SHARED, memory_file(), offset_of(handle));
  return *address == MAP_FAILED ? -errno : 0;
}

#define SUCCEEDS(name) \
  EXPORTED int name(void) { return 0; }

SUCCEEDS(amdgpu_device_deinitialize)
SUCCEEDS(amdgpu_bo_free)
SUCCEEDS(amdgpu_bo_query_info)
SUCCEEDS(amdgpu_bo_set_metadata)
SUCCEEDS(amdgpu_bo_va_op)
