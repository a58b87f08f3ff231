/// The C++ library's headers read this flag to skip atomic operations, but glibc has it only from 2.32.
/// Zero means that there may be other threads, which is always safe.
extern "C" {
char __libc_single_threaded = 0;
}
