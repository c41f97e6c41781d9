// An asio::io_context that a scheduler runs on its own thread, between its tasks. See asio.hpp.
#pragma once

#include <source_location>
#include <utility>

#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>

#include "orrery/core/reactor.hpp"
#include "orrery/core/scheduler_core.hpp"

namespace orrery {
namespace detail {

// There are two epoll sets now. Ours is itself a descriptor, so the thread sleeps in Asio's, and
// has that watch ours.
class asio_loop final : public io_service {
 public:
  asio_loop() = default;
  ~asio_loop() override { static_cast<void>(ours_.release()); }

  asio::io_context& context() noexcept { return context_; }

  bool poll() noexcept override {
    constexpr int most_handlers_in_a_poll = 64;
    int handled = 0;
    while (handled < most_handlers_in_a_poll && context_.poll_one() > 0) ++handled;
    return handled > 0;
  }

  bool sleep_until_readable(int descriptor) override {
    if (!ours_.is_open()) ours_.assign(descriptor);
    if (!std::exchange(is_watching_, true)) {
      ours_.async_wait(asio::posix::descriptor_base::wait_read,
                       [this](std::error_code /*why*/) { is_watching_ = false; });
    }
    context_.run_one();
    return true;
  }

 private:
  asio::io_context context_{1};
  asio::executor_work_guard<asio::io_context::executor_type> never_out_of_work_{
      context_.get_executor()};
  asio::posix::stream_descriptor ours_{context_};
  bool is_watching_ = false;
};

}  // namespace detail

// The running scheduler's, which lives as long as it does. Make Asio's objects on this, and don't
// call its run().
inline asio::io_context& asio_context(std::source_location site = std::source_location::current()) {
  detail::scheduler_core* running = detail::this_thread.scheduler;
  if (running == nullptr) running = &detail::running_task("asio_context()", site).scheduler();
  return running->reactor().service<detail::asio_loop>().context();
}

}  // namespace orrery
