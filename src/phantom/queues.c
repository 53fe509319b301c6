// Stands for the GPU's command processor: it completes each packet of each queue, without running it.
// The layouts are those of the HSA specification, and of amd_hsa_queue.h and amd_hsa_signal.h.
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "phantom/phantom.h"

typedef struct {
  int64_t kind, value;
  uint64_t event_mailbox;
  uint32_t event, reserved;
  uint64_t start_time, end_time;
} Signal;

typedef struct {
  uint16_t header;
  uint8_t vendor_format, setup[5];
  union {
    Signal* dependencies[5];  // of a barrier
    struct {
      uint64_t sizes[3], kernel;
    };
  };
  uint64_t reserved;
  Signal* completion;
} Packet;

enum {
  vendor_packet = 0,
  no_packet = 1,
  dispatch_packet = 2,
  barrier_packet = 3,
  vendor_dispatch_format = 3
};

// The start of the runtime's own record of a queue.
typedef struct {
  uint32_t type, features;
  Packet* packets;
  uint64_t doorbell;
  uint32_t size;
} Ring;

typedef struct {
  const Ring* ring;  // null if there is no such queue
  uint64_t* read_index;
  const uint64_t* write_index;
} Queue;

enum { most_queues = 512 };
static Queue queues[most_queues];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pid_t served_process;
static uint64_t packets_done;

// ROCr copies memory with kernels of its own, which it lays out by hand: an empty header, and the code after
// it.
static bool is_kernel_of_rocr(uint64_t kernel) {
  const uint64_t* header = (const uint64_t*)kernel;
  return kernel % 4096 == 0 && is_readable(header) && header[0] == 0 && header[2] == 256;
}

static bool must_wait(const Packet* barrier) {
  for (int i = 0; i < 5; ++i) {
    const Signal* signal = barrier->dependencies[i];
    if (signal && __atomic_load_n(&signal->value, __ATOMIC_ACQUIRE) != 0) return true;
  }
  return false;
}

static bool complete_next_packet(const Queue* queue) {
  const uint64_t index = *queue->read_index;
  if (index >= __atomic_load_n(queue->write_index, __ATOMIC_ACQUIRE)) return false;
  Packet* packet = &queue->ring->packets[index % queue->ring->size];
  const uint8_t type = __atomic_load_n(&packet->header, __ATOMIC_ACQUIRE);
  if (type == no_packet || (type == barrier_packet && must_wait(packet))) return false;

  // On gfx8 a queue also holds PM4 packets, whose fourth byte starts with two ones.
  const bool is_vendors = type == vendor_packet && packet->setup[0] < 0xc0;
  if (type == dispatch_packet || (is_vendors && packet->vendor_format == vendor_dispatch_format))
    record(is_kernel_of_hip(packet->kernel) || is_kernel_of_rocr(packet->kernel) ? event_own_kernel
                                                                                 : event_kernel,
           "");
  Signal* signal = packet->completion;
  __atomic_store_n(&packet->header, no_packet, __ATOMIC_RELEASE);
  __atomic_store_n(queue->read_index, index + 1, __ATOMIC_RELEASE);
  if (!signal) return true;

  // Libraries that time their kernels take no time at all for a failure.
  signal->end_time = nanoseconds();
  signal->start_time = signal->end_time - 1000;
  const uint32_t event = signal->event_mailbox ? signal->event : 0;
  __atomic_fetch_sub(&signal->value, 1, __ATOMIC_RELEASE);
  if (event != 0) set_event(event);
  return true;
}

// Also at exit, so that a program that does not wait for its last kernels is credited with them.
__attribute__((destructor)) void complete_packets(void) {
  if (served_process != getpid()) return;
  pthread_mutex_lock(&mutex);
  for (const Queue* queue = queues; queue < queues + most_queues; ++queue) {
    while (queue->ring && complete_next_packet(queue)) ++packets_done;
  }
  pthread_mutex_unlock(&mutex);
}

// A doorbell is a plain store to memory, so the queues are polled: at once while there is work, then less
// often.
static void* serve_queues(void* unused) {
  (void)unused;
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  for (unsigned microseconds = 0;; microseconds += microseconds < 1000 ? 10 : 0) {
    const uint64_t before = packets_done;
    usleep(microseconds);
    complete_packets();
    if (packets_done != before) microseconds = 0;
  }
  return NULL;
}

int add_queue(uint64_t read_index_address, uint64_t write_index_address) {
  pthread_mutex_lock(&mutex);
  if (served_process != getpid()) {
    served_process = getpid();
    for (int i = 0; i < most_queues; ++i) queues[i].ring = NULL;
    pthread_t thread;
    if (pthread_create(&thread, NULL, serve_queues, NULL) == 0) pthread_detach(thread);
  }
  int number = 0;
  while (number < most_queues && queues[number].ring) ++number;
  if (number < most_queues) {
    // The word after the read index says how far into the record that index is.
    const uint32_t offset = *(const uint32_t*)(read_index_address + sizeof(uint64_t));
    queues[number] = (Queue){(const Ring*)(read_index_address - offset), (uint64_t*)read_index_address,
                             (const uint64_t*)write_index_address};
  }
  pthread_mutex_unlock(&mutex);
  return number < most_queues ? number : -1;
}

void remove_queue(uint32_t number) {
  complete_packets();
  pthread_mutex_lock(&mutex);
  queues[number % most_queues].ring = NULL;
  pthread_mutex_unlock(&mutex);
}
