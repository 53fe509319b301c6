// Writes the run's events. It asks the kernel directly, since the phantom hides libc's functions for files.
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "phantom/phantom.h"

// A program may change its environment, but the strings that the kernel gave it stay.
const char* first_value(const char* name) {
  static const char* variables[32];
  static const char* const ours[] = {"ROCROOT_PHANTOM", "LD_PRELOAD=", "LD_DEBUG",
                                     "HSA_XNACK=", "HSA_ENABLE_SDMA="};
  if (!variables[0]) {
    size_t count = 0;
    for (char** variable = environ; variable && *variable && count < 31; ++variable) {
      for (size_t i = 0; i < sizeof ours / sizeof *ours; ++i) {
        if (strncmp(*variable, ours[i], strlen(ours[i])) == 0) variables[count++] = *variable;
      }
    }
  }
  const size_t length = strlen(name);
  for (const char** variable = variables; *variable; ++variable) {
    if (strncmp(*variable, name, length) == 0 && (*variable)[length] == '=') return *variable + length + 1;
  }
  return "";
}

char* in_run_folder(char buffer[PATH_MAX], const char* name) {
  snprintf(buffer, PATH_MAX, "%s/%s", first_value("ROCROOT_PHANTOM"), name);
  return buffer;
}

// The file is opened each time, because programs close descriptors that they do not know.
void record(enum PhantomEvent event, const char* text) {
  const int saved_errno = errno;
  char buffer[PATH_MAX];
  const int file =
      syscall(SYS_openat, AT_FDCWD, in_run_folder(buffer, "events"), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file >= 0) {
    snprintf(buffer, sizeof buffer, "%c%s", event, text);
    syscall(SYS_write, file, buffer, strlen(buffer) + 1);
    syscall(SYS_close, file);
  }
  errno = saved_errno;
}

void record_path(enum PhantomEvent event, int folder, const char* path) {
  if (path[0] == '/') return record(event, path);
  const int saved_errno = errno;
  char link[32] = "/proc/self/cwd";
  if (folder != AT_FDCWD) snprintf(link, sizeof link, "/proc/self/fd/%d", folder);
  char whole[PATH_MAX];
  const long length = syscall(SYS_readlinkat, AT_FDCWD, link, whole, sizeof whole - 1);
  if (length > 0) {
    snprintf(whole + length, sizeof whole - length, "/%s", path);
    record(event, whole);
  }
  errno = saved_errno;
}
