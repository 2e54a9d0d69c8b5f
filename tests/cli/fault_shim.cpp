// Preloaded into gpumr, it makes one of the C library's calls fail. The environment says which:
//
//   FAULT_CALLS    names, each between commas; calls to any of them are counted together,
//                  but only the first from each place in the program
//   FAULT_AT       the call that fails, from 1
//   FAULT_ERRNO    how it fails, unless FAULT_SIGNAL is sent in its place
//   FAULT_MARK     a folder that is made when that happens
//   FAULT_NFS      if set, renameat2 has no flags and there is no O_TMPFILE
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <cstring>

extern "C" void* __libc_malloc(std::size_t bytes);  // NOLINT(readability-identifier-naming)

namespace {

// Libraries that allocate as they load are not gpumr's concern.
bool armed = false;
std::atomic<long> calls = 0;

long setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? 0 : std::strtol(value, nullptr, 10);
}

// A place is the last few return addresses, enough to see past `new` and the file wrappers.
bool is_new_place() {
  constexpr int kFrames = 7;
  static std::array<std::atomic<bool>, 1 << 20> seen;
  struct Place {
    std::uintptr_t hash = 0;
    int frames = 0;
  } place;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* found) {
        auto& [hash, frames] = *static_cast<Place*>(found);
        hash = (hash + _Unwind_GetIP(frame)) * 0x9E3779B97F4A7C15;
        return ++frames < kFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &place);
  return !seen[place.hash >> 44].exchange(true);
}

bool fails(const char* listed_name) {
  const char* names = std::getenv("FAULT_CALLS");
  if (!armed || names == nullptr || std::strstr(names, listed_name) == nullptr) return false;
  if (calls >= setting("FAULT_AT") || !is_new_place()) return false;
  if (++calls != setting("FAULT_AT")) return false;
  syscall(SYS_mkdirat, AT_FDCWD, std::getenv("FAULT_MARK"), 0700);
  if (const long signal = setting("FAULT_SIGNAL"); signal != 0) {
    std::raise(static_cast<int>(signal));
    return false;
  }
  errno = static_cast<int>(setting("FAULT_ERRNO"));
  return true;
}

bool nfs_refuses(const char* name, long second) {
  if (setting("FAULT_NFS") == 0) return false;
  const bool renames = std::strcmp(name, "renameat2") == 0;
  if (!renames && (std::strcmp(name, "open") != 0 || (second & O_TMPFILE) != O_TMPFILE))
    return false;
  errno = renames ? EINVAL : EOPNOTSUPP;
  return true;
}

// Every call here takes up to six integers or pointers, which all travel in registers.
using Call = long (*)(long, long, long, long, long, long);

Call next(const char* name) { return reinterpret_cast<Call>(dlsym(RTLD_NEXT, name)); }

}  // namespace

#pragma GCC visibility push(default)

#define INTERPOSE(name, failure)                                       \
  long shim_##name(long, long, long, long, long, long) __asm__(#name); \
  long shim_##name(long a, long b, long c, long d, long e, long f) {   \
    if (nfs_refuses(#name, b) || fails("," #name ",")) return failure; \
    return next(#name)(a, b, c, d, e, f);                              \
  }

INTERPOSE(open, -1)
INTERPOSE(openat, -1)
INTERPOSE(opendir, 0)
INTERPOSE(readdir, 0)
INTERPOSE(stat, -1)
INTERPOSE(lstat, -1)
INTERPOSE(fstat, -1)
INTERPOSE(read, -1)
INTERPOSE(pread, -1)
INTERPOSE(poll, -1)
INTERPOSE(write, -1)
INTERPOSE(pwrite, -1)
INTERPOSE(close, -1)
INTERPOSE(mkdir, -1)
INTERPOSE(rename, -1)
INTERPOSE(renameat2, -1)
INTERPOSE(flock, -1)
INTERPOSE(eventfd, -1)
INTERPOSE(mmap, -1)
INTERPOSE(mremap, -1)
INTERPOSE(pthread_create, EAGAIN)

// Hundreds of runs need not wait for the disk.
int shim_fsync() __asm__("fsync");
int shim_fsync() { return fails(",fsync,") ? -1 : 0; }
int shim_sync_file_range() __asm__("sync_file_range");
int shim_sync_file_range() { return 0; }

void* shim_malloc(std::size_t bytes) __asm__("malloc");
void* shim_malloc(std::size_t bytes) { return fails(",malloc,") ? nullptr : __libc_malloc(bytes); }

// The program's first call to it is where it sets itself up.
long shim_sigaction(long, long, long) __asm__("sigaction");
long shim_sigaction(long signal, long action, long before) {
  armed = true;
  return next("sigaction")(signal, action, before, 0, 0, 0);
}

#pragma GCC visibility pop
