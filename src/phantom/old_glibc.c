// Stands in for libdl.so.2 and libpthread.so.0 when the phantom is linked, and is never run.
//
// glibc 2.34 moved these functions into libc under new versions, so a binary that takes them from there does
// not load on an older system. Taken from here, they have no version, and every glibc provides them.
#define STAND_IN(name) \
  void name(void) {}

STAND_IN(dladdr)
STAND_IN(dlerror)
STAND_IN(dlopen)
STAND_IN(dlsym)
STAND_IN(pthread_create)
STAND_IN(pthread_detach)
STAND_IN(pthread_sigmask)
