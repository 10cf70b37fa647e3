// GLib locks with bare futexes, which ThreadSanitizer cannot see, so these wrappers tell it of them.
#ifdef __SANITIZE_THREAD__
#include <dlfcn.h>
#include <glib.h>
#include <sanitizer/tsan_interface.h>

#define IN_GLIB(name) reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name))

#pragma GCC visibility push(default)
extern "C" {

// Memory that only GLib and GStreamer touch is ordered by atomics, which it cannot see either.
// NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizer looks for this name.
const char* __tsan_default_options() { return "ignore_noninstrumented_modules=1"; }

void g_mutex_lock(GMutex* mutex) {
  static const auto kLock = IN_GLIB(g_mutex_lock);
  kLock(mutex);
  __tsan_acquire(mutex);
}

void g_mutex_unlock(GMutex* mutex) {
  static const auto kUnlock = IN_GLIB(g_mutex_unlock);
  __tsan_release(mutex);
  kUnlock(mutex);
}

void g_cond_wait(GCond* condition, GMutex* mutex) {
  static const auto kWait = IN_GLIB(g_cond_wait);
  __tsan_release(mutex);
  kWait(condition, mutex);
  __tsan_acquire(mutex);
}

gboolean g_cond_wait_until(GCond* condition, GMutex* mutex, gint64 end) {
  static const auto kWait = IN_GLIB(g_cond_wait_until);
  __tsan_release(mutex);
  const gboolean signalled = kWait(condition, mutex, end);
  __tsan_acquire(mutex);
  return signalled;
}
}
#endif
