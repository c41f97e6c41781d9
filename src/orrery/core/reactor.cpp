#include "orrery/core/reactor.hpp"

#include <fcntl.h>

#include <array>
#include <optional>
#include <unordered_map>
#include <utility>

#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>

#include "orrery/core/wait_queue.hpp"
#include "orrery/trace/record.hpp"

namespace orrery::detail {

class reactor::implementation {
 public:
  void wait_until(time_point deadline) {
    if (deadline <= std::chrono::steady_clock::now()) return;
    if (deadline == time_point::max()) {
      context_.run_one();
    } else if (!alarm_) {
      context_.run_one_until(deadline);
    } else {
      // Once Asio waits in epoll its own timeouts are in whole milliseconds, and its timers are
      // not.
      if (alarm_->expiry() != deadline) {
        alarm_->expires_at(deadline);
        alarm_->async_wait([](std::error_code /*why*/) {});
      }
      context_.run_one();
    }
  }

  void poll() {
    if (asking_ > 0) context_.poll();
  }

  void interrupt() {
    asio::post(context_, [] {});
  }

  wait_queue& watch(int descriptor, readiness condition) {
    if (!alarm_) alarm_.emplace(context_);
    auto found = watched_.find(descriptor);
    if (found == watched_.end()) {
      found = watched_.emplace(descriptor, std::make_shared<watched>(context_, descriptor)).first;
    }
    direction& side = found->second->sides[static_cast<std::size_t>(condition)];
    if (!side.is_asking) ask(found->second, side, condition);
    return side.waiters;
  }

  void forget_if_idle(int descriptor) noexcept {
    const auto found = watched_.find(descriptor);
    if (found == watched_.end()) return;
    watched& record = *found->second;
    for (const direction& side : record.sides) {
      if (!side.waiters.empty()) return;
    }
    record.descriptor.release();
    watched_.erase(found);
  }

 private:
  struct direction {
    wait_queue waiters;
    bool is_asking = false;
  };

  struct watched {
    watched(asio::io_context& context, int borrowed) : descriptor(context, borrowed) {}

    asio::posix::stream_descriptor descriptor;
    std::array<direction, 2> sides;
  };

  void ask(const std::shared_ptr<watched>& record, direction& side, readiness condition) {
    using asio::posix::descriptor_base;
    // Asio makes a descriptor non-blocking, but this one is only borrowed.
    const int borrowed = record->descriptor.native_handle();
    const int flags = ::fcntl(borrowed, F_GETFL);
    side.is_asking = true;
    ++asking_;
    record->descriptor.async_wait(
        condition == readiness::readable ? descriptor_base::wait_read : descriptor_base::wait_write,
        // An error wakes the waiters too: their own read or write will name it.
        [this, record, &side](std::error_code /*error*/) {
          if (trace::is_on()) trace::read_clock();
          side.is_asking = false;
          --asking_;
          side.waiters.wake_all();
        });
    ::fcntl(borrowed, F_SETFL, flags);
  }

  asio::io_context context_{1};
  asio::executor_work_guard<asio::io_context::executor_type> never_out_of_work_{
      context_.get_executor()};
  std::optional<asio::steady_timer>
      alarm_;  // made with the first descriptor, as it opens three itself
  std::unordered_map<int, std::shared_ptr<watched>> watched_;
  std::size_t asking_ = 0;  // waits that Asio has not answered, called-off ones included
};

reactor::reactor() : self_(std::make_unique<implementation>()) {}

reactor::~reactor() = default;

void reactor::wait_until(time_point deadline) {
  self_->wait_until(deadline);
}

void reactor::poll() {
  self_->poll();
}

void reactor::interrupt() {
  self_->interrupt();
}

wait_queue& reactor::watch(int descriptor, readiness condition) {
  try {
    return self_->watch(descriptor, condition);
  } catch (const std::system_error& error) {
    // Asio has a category of its own for the system's codes, which compares equal to no std::errc.
    throw std::system_error(error.code().value(), std::system_category());
  }
}

void reactor::forget_if_idle(int descriptor) noexcept {
  self_->forget_if_idle(descriptor);
}

}  // namespace orrery::detail
