#include "orrery/trace/helper_thread.hpp"

#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <exception>
#include <utility>

// Null unless the program has ThreadSanitizer.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::weak]] void __tsan_acquire(void* address);

namespace orrery::trace {

bool may_start_helper_threads() noexcept {
  static const pid_t first_to_ask = ::getpid();
  return __tsan_acquire == nullptr || ::getpid() == first_to_ask;
}

std::thread start_helper_thread(std::function<void()> body) noexcept {
  if (!may_start_helper_threads()) return {};
  sigset_t every;
  sigset_t before;
  ::sigfillset(&every);
  ::pthread_sigmask(SIG_SETMASK, &every, &before);  // for the new thread to inherit
  std::thread started;
  try {
    started = std::thread(std::move(body));
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the program goes on
  }
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return started;
}

}  // namespace orrery::trace
