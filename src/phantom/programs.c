// Hides libc's functions that start a program. A child stays on the phantom even if it is given an empty
// environment, and with --host it is started by that system's ld.so.
//
// All of this may run between vfork and exec, so it uses only the stack.
#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "phantom/phantom.h"

// The other arguments of posix_spawn. Null stands for exec.
typedef struct {
  pid_t* child;
  const void* actions;
  const void* attributes;
} Spawn;

typedef int (*SpawnFunction)(pid_t*, const char*, const void*, const void*, char* const*, char* const*);
static SpawnFunction hidden_spawn;

static const char* const kept_variables[] = {"ROCROOT_PHANTOM",
                                             "ROCROOT_PHANTOM_LOADER",
                                             "ROCROOT_PHANTOM_ARGV0",
                                             "ROCROOT_PHANTOM_MEMORY",
                                             "ROCROOT_PHANTOM_FAMILY",
                                             "LD_PRELOAD",
                                             "LD_DEBUG",
                                             "LD_DEBUG_OUTPUT",
                                             "HSA_XNACK",
                                             "HSA_ENABLE_SDMA"};
enum { kept_count = sizeof kept_variables / sizeof *kept_variables };

static size_t count_of(char* const* words) {
  size_t count = 0;
  while (words && words[count]) ++count;
  return count;
}

static const char* value_in(char* const* variables, const char* name) {
  const size_t length = strlen(name);
  for (size_t i = 0; variables && variables[i]; ++i) {
    if (strncmp(variables[i], name, length) == 0 && variables[i][length] == '=')
      return variables[i] + length + 1;
  }
  return NULL;
}

static bool is_executable(const char* path) { return syscall(SYS_faccessat, AT_FDCWD, path, X_OK) == 0; }

// These three give an errno. `program` is the real one, if `path` is ld.so.
static int start_as_given(const Spawn* spawn, const char* path, char* const* words, char* const* variables,
                          const char* program) {
  const char* environment[count_of(variables) + kept_count + 3];
  size_t count = 0;
  char real_program[PATH_MAX + 32];
  snprintf(real_program, sizeof real_program, "ROCROOT_PHANTOM_PROGRAM=%s", program);
  environment[count++] = real_program;

  // A script may preload a library of its own, in place of what was there.
  const char* ours = first_value("LD_PRELOAD");
  const char* theirs = value_in(variables, "LD_PRELOAD");
  char preload[strlen(ours) + (theirs ? strlen(theirs) : 0) + 16];
  const bool lacks_ours = theirs && !strstr(theirs, ours);
  if (lacks_ours) {
    snprintf(preload, sizeof preload, "LD_PRELOAD=%s:%s", ours, theirs);
    environment[count++] = preload;
  }
  for (size_t i = 0; variables && variables[i]; ++i) {
    const bool is_replaced = strncmp(variables[i], "ROCROOT_PHANTOM_PROGRAM=", 24) == 0 ||
                             (lacks_ours && strncmp(variables[i], "LD_PRELOAD=", 11) == 0);
    if (!is_replaced) environment[count++] = variables[i];
  }
  for (size_t i = 0; i < kept_count; ++i) {
    const char* name = kept_variables[i];
    const char* value = first_value(name);
    if (*value && !value_in(variables, name)) environment[count++] = value - strlen(name) - 1;
  }
  environment[count] = NULL;

  if (spawn)
    return hidden_spawn(spawn->child, path, spawn->actions, spawn->attributes, words, (char**)environment);
  syscall(SYS_execve, path, words, environment);
  return errno;
}

static bool asks_for_loader(const char* head, size_t size) {
  const Elf64_Ehdr* header = (const Elf64_Ehdr*)head;
  if (memcmp(head, ELFMAG, SELFMAG) != 0 || head[EI_CLASS] != ELFCLASS64 || header->e_phoff > size)
    return false;
  for (size_t i = 0; i < header->e_phnum && header->e_phoff + (i + 1) * sizeof(Elf64_Phdr) <= size; ++i) {
    if (((const Elf64_Phdr*)(head + header->e_phoff))[i].p_type == PT_INTERP) return true;
  }
  return false;
}

// Does what the kernel would with a script or a program, but with the host's ld.so.
static int start_on_host(const Spawn* spawn, const char* path, char* const* words, char* const* variables,
                         int scripts_left) {
  _Alignas(Elf64_Ehdr) char head[2048] = "";
  char real_path[PATH_MAX] = "";
  const int file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  if (file >= 0) {
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    syscall(SYS_readlinkat, AT_FDCWD, link, real_path, sizeof real_path - 1);
    if (is_executable(path)) syscall(SYS_read, file, head, sizeof head - 1);
    syscall(SYS_close, file);
  }

  const size_t given = count_of(words);
  const char* longer[given + 8];
  size_t count = 0;
  const char* own_folders = value_in(variables, "LD_LIBRARY_PATH");
  char folders[PATH_MAX + (own_folders ? strlen(own_folders) : 0)];
  const bool is_script = head[0] == '#' && head[1] == '!' && scripts_left > 0;
  if (is_script) {
    head[strcspn(head, "\n")] = '\0';
    char* interpreter = head + 2 + strspn(head + 2, " \t");
    char* end = interpreter + strcspn(interpreter, " \t");
    const char* argument = end + strspn(end, " \t");
    longer[count++] = interpreter;
    if (*argument) longer[count++] = argument;
    longer[count++] = path;
    *end = '\0';
  } else if (asks_for_loader(head, sizeof head)) {
    const bool has_own = own_folders && *own_folders;
    snprintf(folders, sizeof folders, "%s%s%s/host", has_own ? own_folders : "", has_own ? ":" : "",
             first_value("ROCROOT_PHANTOM"));
    longer[count++] = first_value("ROCROOT_PHANTOM_LOADER");
    longer[count++] = "--library-path";
    longer[count++] = folders;
    // $ORIGIN needs the real path. An ld.so without --argv0 also makes that the program's name, which matters
    // more.
    const bool can_name = *first_value("ROCROOT_PHANTOM_ARGV0") && given > 0;
    if (can_name) longer[count++] = "--argv0";
    if (can_name) longer[count++] = words[0];
    longer[count++] = can_name || !strchr(path, '/') ? real_path : path;
  } else {
    return start_as_given(spawn, path, words, variables, "");
  }
  for (size_t i = 1; i < given; ++i) longer[count++] = words[i];
  longer[count] = NULL;
  if (is_script) return start_on_host(spawn, longer[0], (char**)longer, variables, scripts_left - 1);
  return start_as_given(spawn, longer[0], (char**)longer, variables, real_path);
}

static int start(const Spawn* spawn, const char* path, char* const* words, char* const* variables) {
  if (real_program_for(path)) path = real_program_for(path);
  if (is_executable(path)) record_path(event_started, AT_FDCWD, path);
  const int error = *first_value("ROCROOT_PHANTOM_LOADER")
                        ? start_on_host(spawn, path, words, variables, 4)
                        : start_as_given(spawn, path, words, variables, "");
  if (error == ENOENT) record_path(event_not_started, AT_FDCWD, path);
  return error;
}

static int start_from_path(const Spawn* spawn, const char* name, char* const* words, char* const* variables) {
  if (strchr(name, '/')) return start(spawn, name, words, variables);
  const char* folders = getenv("PATH") ? getenv("PATH") : "/bin:/usr/bin";
  for (bool is_last = false; !is_last; folders += strcspn(folders, ":") + 1) {
    const int length = strcspn(folders, ":");
    is_last = folders[length] == '\0';
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s%s%s", length, folders, length > 0 ? "/" : "./", name);
    if (!is_executable(path)) continue;
    const int error = start(spawn, path, words, variables);
    if (error != EACCES) return error;
  }
  record(event_not_started, name);
  return ENOENT;
}

static int failed_with(int error) {
  errno = error;
  return -1;
}

EXPORTED int execve(const char* path, char* const words[], char* const variables[]) {
  return failed_with(start(NULL, path, words, variables));
}

EXPORTED int execvpe(const char* name, char* const words[], char* const variables[]) {
  const int error = start_from_path(NULL, name, words, variables);
  if (error != ENOEXEC) return failed_with(error);
  // libc's own gives a script with no #! line to the shell.
  static void* function;
  int (*hidden)(const char*, char* const*, char* const*) = hidden_function(&function, "execvpe");
  return hidden(name, words, variables);
}

EXPORTED int execv(const char* path, char* const words[]) { return execve(path, words, environ); }
EXPORTED int execvp(const char* name, char* const words[]) { return execvpe(name, words, environ); }

#define HIDE_LISTED_EXEC(name, function, variables)                     \
  EXPORTED int name(const char* path, const char* first, ...) {         \
    va_list rest;                                                       \
    size_t count = 1;                                                   \
    va_start(rest, first);                                              \
    while (va_arg(rest, char*)) ++count;                                \
    va_end(rest);                                                       \
    char* words[count + 1];                                             \
    words[0] = (char*)first;                                            \
    va_start(rest, first);                                              \
    for (size_t i = 1; i <= count; ++i) words[i] = va_arg(rest, char*); \
    char** environment = variables;                                     \
    va_end(rest);                                                       \
    return function(path, words, environment);                          \
  }

HIDE_LISTED_EXEC(execl, execve, environ)
HIDE_LISTED_EXEC(execlp, execvpe, environ)
HIDE_LISTED_EXEC(execle, execve, va_arg(rest, char**))

#define HIDE_SPAWN(name, function)                                                               \
  EXPORTED int name(pid_t* child, const char* path, const void* actions, const void* attributes, \
                    char* const* words, char* const* variables) {                                \
    hidden_function((void**)&hidden_spawn, "posix_spawn");                                       \
    return function(&(Spawn){child, actions, attributes}, path, words, variables);               \
  }

HIDE_SPAWN(posix_spawn, start)
HIDE_SPAWN(posix_spawnp, start_from_path)

// For a crash, and for the signal that rocroot sends to a run that is out of time. The process then dies of
// it.
static void record_stack(int signal, siginfo_t* info, void* context) {
  (void)info, (void)context;
#ifdef __x86_64__
  // The way back from a call of a null pointer is known only from the top of the stack.
  greg_t* registers = ((ucontext_t*)context)->uc_mcontext.gregs;
  if (registers[REG_RIP] == 0) {
    registers[REG_RIP] = *(greg_t*)registers[REG_RSP];
    registers[REG_RSP] += sizeof(greg_t);
  }
#endif
  void* frames[48];
  const int count = backtrace(frames, 48);
  char text[PATH_MAX] = "";
  // The first two are this function and the kernel's way back.
  for (int i = 2; i < count; ++i) {
    Dl_info place;
    if (!dladdr(frames[i], &place)) continue;
    const size_t used = strlen(text);
    snprintf(text + used, sizeof text - used, "%s %s\n", basename(place.dli_fname),
             place.dli_sname ? place.dli_sname : "");
  }
  record(event_stack, text);
  raise(signal);
}

// A static program, or one that makes its own system calls, is out of the phantom's sight. So the kernel is
// told to refuse the GPU driver's requests, for this process and all that it starts.
static void forbid_real_driver(void) {
  struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ioctl, 0, 5),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
      BPF_STMT(BPF_ALU | BPF_AND | BPF_K, 0xff00),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 'K' << 8, 1, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 'd' << 8, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){sizeof steps / sizeof *steps, steps});
}

__attribute__((constructor)) static void enter_process(void) {
  // Only the run's first process lacks this variable.
  if (*first_value("ROCROOT_PHANTOM") && !getenv("ROCROOT_PHANTOM_PROGRAM")) forbid_real_driver();
  const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGRTMAX - 1};
  for (size_t i = 0; i < sizeof signals / sizeof *signals; ++i) {
    struct sigaction action;
    if (sigaction(signals[i], NULL, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action =
        (struct sigaction){.sa_sigaction = record_stack, .sa_flags = SA_SIGINFO | SA_RESETHAND | SA_ONSTACK};
    sigaction(signals[i], &action, NULL);
  }
}
