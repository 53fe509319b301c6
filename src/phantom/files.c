// Hides libc's functions that take a path. They show the phantom's driver in place of the machine's, and
// record what is opened and what is looked for in vain. ld.so reports its own searches, through LD_DEBUG.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "phantom/phantom.h"

// No function here has more than five arguments, and each is passed as one word.
typedef long (*PathFunction)(long, long, long, long, long);

enum Kind {
  opens,         // takes open's flags after the path, and gives a descriptor
  opens_stream,  // takes fopen's mode, and gives a pointer
  examines,      // gives a negative int if it fails
  finds,         // gives a null pointer if it fails
};

void* hidden_function(void** cache, const char* name) {
  if (!*cache) *cache = dlsym(RTLD_NEXT, name);
  return *cache;
}

static bool starts_with(const char* text, const char* start) {
  return strncmp(text, start, strlen(start)) == 0;
}

// For any way to a real GPU, or to facts about one, gives the phantom's file. Any other path comes back as it
// is.
static const char* as_phantoms(const char* path, char replacement[PATH_MAX]) {
  static const char* const places[] = {
      "/dev/kfd",           "/dev/dri",           "/dev/dxg",
      "/dev/accel",         "/sys/class/kfd",     "/sys/class/drm",
      "/sys/class/pci_bus", "/sys/module/amdgpu", "/sys/devices/virtual/kfd"};
  for (size_t i = 0; i < sizeof places / sizeof *places; ++i) {
    if (!starts_with(path, places[i])) continue;
    snprintf(replacement, PATH_MAX, "%s/system%s", first_value("ROCROOT_PHANTOM"), path);
    return replacement;
  }
  return path;
}

const char* real_program_for(const char* path) {
  if (!starts_with(path, "/proc/") || !*first_value("ROCROOT_PHANTOM_PROGRAM")) return NULL;
  char own[32];
  snprintf(own, sizeof own, "/proc/%d/exe", getpid());
  if (strcmp(path, "/proc/self/exe") != 0 && strcmp(path, own) != 0) return NULL;
  // The shell that system() starts inherits the variable, but is a program of its own.
  char running[PATH_MAX] = "";
  syscall(SYS_readlinkat, AT_FDCWD, own, running, sizeof running - 1);
  return strcmp(running, first_value("ROCROOT_PHANTOM_LOADER")) == 0 ? first_value("ROCROOT_PHANTOM_PROGRAM")
                                                                     : NULL;
}

// `at` is the place of the path among the words. With `has_folder`, the word before it is a folder.
static long call_with_path(PathFunction function, enum Kind kind, long* words, int at, bool has_folder) {
  const char* path = (const char*)words[at];
  if (!path || !*path) return function(words[0], words[1], words[2], words[3], words[4]);
  if (kind == opens && (strcmp(path, "/dev/kfd") == 0 || strcmp(path, "/dev/dri/renderD128") == 0))
    return open_driver(words[at + 1]);

  char replacement[PATH_MAX];
  words[at] = (long)(real_program_for(path) ? real_program_for(path) : as_phantoms(path, replacement));
  const long result = function(words[0], words[1], words[2], words[3], words[4]);
  if (starts_with(path, "/dev/") || starts_with(path, "/proc/") || starts_with(path, "/sys/")) return result;

  const int folder = has_folder ? words[at - 1] : AT_FDCWD;
  const bool has_failed = kind == opens || kind == examines ? (int)result < 0 : result == 0;
  const bool reads = kind == opens ? !(words[at + 1] & (O_WRONLY | O_CREAT | O_DIRECTORY))
                                   : kind == opens_stream && *(const char*)words[at + 1] == 'r';
  if (has_failed && errno == ENOENT) record_path(event_missed, folder, path);
  if (!has_failed && reads) record_path(event_opened, folder, path);
  return result;
}

// The name in C is not the symbol's, so that it does not clash with libc's declaration.
#define HIDE(name, kind, at, has_folder)                                                   \
  EXPORTED long our_##name(long a, long b, long c, long d, long e) __asm__(#name);         \
  long our_##name(long a, long b, long c, long d, long e) {                                \
    static void* function;                                                                 \
    long words[] = {a, b, c, d, e};                                                        \
    return call_with_path(hidden_function(&function, #name), kind, words, at, has_folder); \
  }

// clang-format off
HIDE(open,       opens,        0, false)  HIDE(open64,         opens,        0, false)
HIDE(__open_2,   opens,        0, false)  HIDE(__open64_2,     opens,        0, false)
HIDE(openat,     opens,        1, true)   HIDE(openat64,       opens,        1, true)
HIDE(__openat_2, opens,        1, true)   HIDE(__openat64_2,   opens,        1, true)
HIDE(fopen,      opens_stream, 0, false)  HIDE(fopen64,        opens_stream, 0, false)
HIDE(stat,       examines,     0, false)  HIDE(stat64,         examines,     0, false)
HIDE(lstat,      examines,     0, false)  HIDE(lstat64,        examines,     0, false)
HIDE(fstatat,    examines,     1, true)   HIDE(fstatat64,      examines,     1, true)
HIDE(access,     examines,     0, false)  HIDE(faccessat,      examines,     1, true)
HIDE(euidaccess, examines,     0, false)  HIDE(eaccess,        examines,     0, false)
HIDE(scandir,    examines,     0, false)  HIDE(scandir64,      examines,     0, false)
HIDE(statx,      examines,     1, true)   HIDE(opendir,        finds,        0, false)
HIDE(realpath,   finds,        0, false)  HIDE(__realpath_chk, finds,        0, false)
    // clang-format on

    // What a binary that was built before glibc 2.33 calls for stat. Later ones keep these only under their
    // old versions, which dlsym does not find.
    static long stat_by_kernel(long version, long path, long status, long flags, long unused) {
  (void)version, (void)unused;
  return syscall(SYS_newfstatat, AT_FDCWD, path, status, flags);
}

#define HIDE_OLD_STAT(name, flags)                                              \
  EXPORTED int our_##name(long version, long path, long status) __asm__(#name); \
  int our_##name(long version, long path, long status) {                        \
    long words[] = {version, path, status, flags, 0};                           \
    return call_with_path(stat_by_kernel, examines, words, 1, false);           \
  }

HIDE_OLD_STAT(__xstat, 0)
HIDE_OLD_STAT(__xstat64, 0)
HIDE_OLD_STAT(__lxstat, AT_SYMLINK_NOFOLLOW)
HIDE_OLD_STAT(__lxstat64, AT_SYMLINK_NOFOLLOW)

EXPORTED ssize_t our_readlink(const char* path, char* target, size_t size) __asm__("readlink");
ssize_t our_readlink(const char* path, char* target, size_t size) {
  const char* program = real_program_for(path);
  char replacement[PATH_MAX];
  if (!program) return syscall(SYS_readlinkat, AT_FDCWD, as_phantoms(path, replacement), target, size);
  const size_t length = strlen(program) < size ? strlen(program) : size;
  memcpy(target, program, length);
  return length;
}

EXPORTED ssize_t our_checked_readlink(const char* path, char* target, size_t size) __asm__("__readlink_chk");
ssize_t our_checked_readlink(const char* path, char* target, size_t size) {
  return our_readlink(path, target, size);
}

// ROCm SMI keeps a lock for each GPU in shared memory. The run must not take that of a real one.
EXPORTED int shm_open(const char* name, int flags, mode_t mode) {
  name += strspn(name, "/");
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s",
           starts_with(name, "rocm_smi") ? first_value("ROCROOT_PHANTOM") : "/dev/shm", name);
  return syscall(SYS_openat, AT_FDCWD, path, flags | O_NOFOLLOW | O_CLOEXEC, mode);
}

// rocBLAS finds its code objects with a pattern.
EXPORTED int our_glob(const char* pattern, int flags, void* on_error, glob_t* found) __asm__("glob");
int our_glob(const char* pattern, int flags, void* on_error, glob_t* found) {
  static void* function;
  int (*hidden)(const char*, int, void*, glob_t*) = hidden_function(&function, "glob");
  const int result = hidden(pattern, flags, on_error, found);
  if (result == GLOB_NOMATCH) record_path(event_missed, AT_FDCWD, pattern);
  return result;
}
