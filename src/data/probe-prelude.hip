#define DEV __attribute__((device, always_inline)) inline
#define KERNEL extern "C" __attribute__((global)) void
template <class T, int N> using vec = T __attribute__((ext_vector_type(N)));
template <class T> using global = __attribute__((address_space(1))) T*;
template <class T> using shared = __attribute__((address_space(3))) T*;
template <class T> using constant = __attribute__((address_space(4))) T*;
template <int N> struct Bits { using T = vec<unsigned, N / 4>; using Exact = T; };
template <> struct Bits<4> { using T = unsigned; using Exact = T; };
template <> struct Bits<2> { using T = unsigned; using Exact = unsigned short; };
template <> struct Bits<1> { using T = unsigned; using Exact = unsigned char; };
template <class T> DEV T as(typename Bits<sizeof(T)>::T w) { typename Bits<sizeof(T)>::Exact e = w; T v; __builtin_memcpy(&v, &e, sizeof v); return v; }
template <class T> DEV T arg() { typename Bits<sizeof(T)>::T w; asm volatile("" : "=s"(w)); return as<T>(w); }
template <class T> DEV T lane() { typename Bits<sizeof(T)>::T w; asm volatile("" : "=v"(w)); return as<T>(w); }
using v4u = unsigned __attribute__((vector_size(16)));
struct Used {};
template <class T> DEV void operator,(T v, Used) { typename Bits<sizeof(T)>::Exact e; __builtin_memcpy(&e, &v, sizeof e); asm volatile("" : : "v"((typename Bits<sizeof(T)>::T)e)); }
