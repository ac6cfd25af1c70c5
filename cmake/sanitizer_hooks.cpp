// Linked into every program of a sanitized build, so that it behaves the same however it is started.

#include <cstddef>
#include <cstdlib>

namespace {

// Without TZ, each mktime (libarchive calls it) replaces glibc's copy of the zone's name, under a lock that TSan cannot
// see. This names the zone that glibc would use anyway.
[[gnu::constructor]] void name_the_time_zone() { setenv("TZ", ":/etc/localtime", 0); }

}  // namespace

extern "C" {

// A race ends the program at once, as the other sanitizers' findings do. No exit waits a second for other threads.
const char* __tsan_default_options() { return "halt_on_error=1:second_deadlock_stack=1:atexit_sleep_ms=0"; }

const char* __ubsan_default_options() { return "print_stacktrace=1"; }

// In place of __sanitizer::IsAccessibleMemoryRange. UBSan asks it before reading a vtable, and it finds out by writing
// to a new pipe, so with no descriptors left every object is reported as invalid. With this the vtable is simply read
// and checked, and a wild pointer is reported as the fault that it causes.
bool __wrap__ZN11__sanitizer23IsAccessibleMemoryRangeEmm(const void* /*start*/, std::size_t /*size*/) { return true; }

}  // extern "C"
