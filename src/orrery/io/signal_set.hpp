// signal_set: signals such as Ctrl-C, as something that a task can wait for.
#pragma once

#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <initializer_list>
#include <source_location>

#include "orrery/io/news_source.hpp"

namespace orrery {

// Catches its signals from its construction to its destruction, whichever thread they are sent to.
// Each set that has a signal gets it. When the last of them goes, the signal does what it did
// before.
class signal_set final : private detail::news_source<int> {
 public:
  using news_source::next_operation;

  // Throws usage_error for a signal that can't be waited for, such as SIGKILL or SIGSEGV.
  signal_set(std::initializer_list<int> signals,
             std::source_location site = std::source_location::current());
  ~signal_set();

  // Gives the number of a signal that has arrived, now or since the last wait.
  next_operation next() noexcept { return next_operation(*this); }

 private:
  static void on_signal(int number) noexcept;
  std::optional<int> take_news() override;

  std::array<bool, NSIG> wanted_{};
  std::array<std::atomic<std::uint32_t>, NSIG> arrived_{};
  std::atomic<signal_set*> older_{nullptr};  // every set of the process is on one list
};

}  // namespace orrery
