// The phantom: a preloaded library that answers for AMD's kernel driver, so that the real ROCm runtime
// starts, loads code and launches kernels on a machine with no GPU. No kernel is executed.
//
// rocroot makes a folder for each run (run/machine.cpp), and names it in $ROCROOT_PHANTOM. It holds:
//   system/   the driver's files under /dev and /sys
//   host/     with --host, links to that system's ld.so and libraries
//   events    what the run did.
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "phantom/events.h"

#define EXPORTED __attribute__((visibility("default")))

// record.c. All of these may be called between vfork and exec.
void record(enum PhantomEvent event, const char* text);
// `folder` is the descriptor that a relative path starts from.
void record_path(enum PhantomEvent event, int folder, const char* path);
// The value that a variable had when this process started. Empty if it had none.
const char* first_value(const char* name);
// Writes the path of something in the run's folder, and returns `buffer`.
char* in_run_folder(char buffer[PATH_MAX], const char* name);

// files.c. The function that one of ours hides.
void* hidden_function(void** cache, const char* name);
// With --host, the kernel takes ld.so for the program. This gives the real one for /proc/self/exe.
const char* real_program_for(const char* path);

// driver.c
int open_driver(int flags);
void set_event(uint32_t id);
uint64_t nanoseconds(void);
// Whether the process may read the 64 bytes at this address.
bool is_readable(const void* address);

// queues.c. The first gives the queue's number, or -1 if there are too many.
int add_queue(uint64_t read_index_address, uint64_t write_index_address);
void remove_queue(uint32_t number);
void complete_packets(void);

// runtime.c
bool is_kernel_of_hip(uint64_t kernel);
