// A handler counts each signal, and rings an eventfd. A signalfd would need the signal blocked in
// every thread, which a library can't arrange, and child programs would inherit that.
#include "orrery/io/signal_set.hpp"

#include <fmt/format.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <mutex>
#include <thread>

#include "orrery/trace/source_names.hpp"

namespace orrery {
namespace {

struct caught_signal {
  std::size_t sets = 0;
  struct sigaction before{};
};

// A handler may interrupt the holder of any lock, so it reads the list of sets without one.
constinit std::mutex signal_mutex;
constinit std::array<caught_signal, NSIG> caught_signals;
constinit std::atomic<signal_set*> newest_signal_set{nullptr};
constinit std::atomic<int> handlers_running{0};

void check_can_wait_for(int number, std::source_location site) {
  // The first two can't be caught. After any of the others, the faulty instruction is tried again.
  constexpr std::array hopeless{SIGKILL, SIGSTOP, SIGSEGV, SIGBUS, SIGFPE, SIGILL};
  if (::sigaction(number, nullptr, nullptr) == 0 && std::ranges::count(hopeless, number) == 0)
    return;
  throw usage_error(
      fmt::format("the signal_set at {} was given {}, which is no signal that a task can wait for.",
                  trace::place_of(site), number));
}

}  // namespace

signal_set::signal_set(std::initializer_list<int> signals, std::source_location site)
    : news_source(detail::object_kind::signal_set, site,
                  detail::checked(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK | EFD_SEMAPHORE),
                                  "can't make a signal_set")) {
  for (const int number : signals) {
    check_can_wait_for(number, site);
    wanted_[static_cast<std::size_t>(number)] = true;
  }
  enlist();

  struct sigaction catching{};
  catching.sa_handler = on_signal;
  catching.sa_flags = SA_RESTART;  // or a blocking call elsewhere in the program would fail
  const std::scoped_lock lock(signal_mutex);
  older_ = newest_signal_set.load();
  newest_signal_set = this;
  for (std::size_t number = 1; number < wanted_.size(); ++number) {
    if (wanted_[number] && caught_signals[number].sets++ == 0)
      ::sigaction(static_cast<int>(number), &catching, &caught_signals[number].before);
  }
}

signal_set::~signal_set() {
  retire();
  const std::scoped_lock lock(signal_mutex);
  for (std::size_t number = 1; number < wanted_.size(); ++number) {
    if (wanted_[number] && --caught_signals[number].sets == 0)
      ::sigaction(static_cast<int>(number), &caught_signals[number].before, nullptr);
  }
  std::atomic<signal_set*>* link = &newest_signal_set;
  while (link->load() != this) link = &link->load()->older_;
  *link = older_.load();
  // A handler on another thread may have reached this set just before it left the list.
  while (handlers_running > 0) std::this_thread::yield();
}

void signal_set::on_signal(int number) noexcept {
  const int interrupted_error = errno;
  const auto index = static_cast<std::size_t>(number);
  ++handlers_running;
  for (signal_set* set = newest_signal_set; set != nullptr; set = set->older_) {
    if (!set->wanted_[index]) continue;
    ++set->arrived_[index];
    ::eventfd_write(set->descriptor(), 1);
  }
  --handlers_running;
  errno = interrupted_error;
}

std::optional<int> signal_set::take_news() {
  eventfd_t one = 0;
  if (::eventfd_read(descriptor(), &one) != 0) return std::nullopt;
  for (std::size_t number = 1; number < arrived_.size(); ++number) {
    if (arrived_[number] == 0) continue;
    --arrived_[number];
    return static_cast<int>(number);
  }
  return std::nullopt;  // a forked child shares the eventfd, and this signal was its own
}

}  // namespace orrery
