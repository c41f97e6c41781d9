#include "orrery/core/reactor.hpp"

#include <fcntl.h>

#include <array>
#include <memory_resource>
#include <mutex>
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

namespace {

// Other threads post handlers too. std::pmr::synchronized_pool_resource would do, but each one uses
// up one of the process's few thread-specific keys.
class locked_pool final : public std::pmr::unsynchronized_pool_resource {
  void* do_allocate(std::size_t size, std::size_t alignment) override {
    const std::scoped_lock lock(mutex_);
    return unsynchronized_pool_resource::do_allocate(size, alignment);
  }
  void do_deallocate(void* memory, std::size_t size, std::size_t alignment) override {
    const std::scoped_lock lock(mutex_);
    unsynchronized_pool_resource::do_deallocate(memory, size, alignment);
  }

  std::mutex mutex_;
};

}  // namespace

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
        alarm_->async_wait(pooled([](std::error_code /*why*/) {}));
      }
      context_.run_one();
    }
  }

  void poll() {
    if (asking_ > 0) context_.poll();
  }

  void interrupt() {
    asio::post(context_, pooled([] {}));
  }

  wait_queue& watch(int descriptor, readiness condition) {
    if (!alarm_) alarm_.emplace(context_.get_executor());
    auto found = watched_.find(descriptor);
    if (found == watched_.end()) found = watched_.try_emplace(descriptor, context_).first;
    watched& record = found->second;
    if (!record.descriptor.is_open()) record.descriptor.assign(descriptor);
    direction& side = record.sides[static_cast<std::size_t>(condition)];
    if (!side.is_asking) ask(record, side, condition);
    return side.waiters;
  }

  void forget_if_idle(int descriptor) noexcept {
    watched& record = watched_.at(descriptor);
    for (const direction& side : record.sides) {
      if (!side.waiters.empty()) return;
    }
    record.descriptor.release();
    ++record.generation;
    for (direction& side : record.sides) side.is_asking = false;
  }

 private:
  struct direction {
    wait_queue waiters;
    bool is_asking = false;
  };

  // One for each descriptor number, kept for the next descriptor that has it.
  struct watched {
    explicit watched(asio::io_context& context) : descriptor(context.get_executor()) {}

    asio::posix::basic_stream_descriptor<asio::io_context::executor_type> descriptor;
    std::array<direction, 2> sides;
    std::uint64_t generation =
        0;  // tells an answer to a wait that was called off from a current one
  };

  // Asio takes the memory for a handler from the allocator that the handler names.
  template <class Function>
  struct pooled_handler : Function {
    using allocator_type = std::pmr::polymorphic_allocator<>;
    [[nodiscard]] allocator_type get_allocator() const noexcept { return memory; }

    std::pmr::memory_resource* memory;
  };

  template <class Function>
  pooled_handler<Function> pooled(Function function) {
    return {std::move(function), &handler_memory_};
  }

  void ask(watched& record, direction& side, readiness condition) {
    using asio::posix::descriptor_base;
    // Asio makes a descriptor non-blocking, but this one is only borrowed.
    const int borrowed = record.descriptor.native_handle();
    const int flags = ::fcntl(borrowed, F_GETFL);
    side.is_asking = true;
    ++asking_;
    record.descriptor.async_wait(
        condition == readiness::readable ? descriptor_base::wait_read : descriptor_base::wait_write,
        // An error wakes the waiters too: their own read or write will name it.
        pooled([this, &record, &side, generation = record.generation](std::error_code /*error*/) {
          --asking_;
          if (generation != record.generation) return;
          if (trace::is_on()) trace::read_clock();
          side.is_asking = false;
          side.waiters.wake_all();
        }));
    ::fcntl(borrowed, F_SETFL, flags);
  }

  locked_pool handler_memory_;
  asio::io_context context_{1};
  asio::executor_work_guard<asio::io_context::executor_type> never_out_of_work_{
      context_.get_executor()};
  // Made with the first descriptor, as it opens three itself.
  std::optional<asio::basic_waitable_timer<std::chrono::steady_clock,
                                           asio::wait_traits<std::chrono::steady_clock>,
                                           asio::io_context::executor_type>>
      alarm_;
  std::unordered_map<int, watched> watched_;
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
