// use_operation: a completion token that makes an operation of any asynchronous call of Asio's.
//
//   asio::steady_timer timer(orrery::asio_context(), 5ms);
//   co_await timer.async_wait(orrery::use_operation);
//
// <orrery/orrery.hpp> does not include this. It is all inline, so it works with your version of
// Asio.
#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <system_error>
#include <tuple>
#include <type_traits>
#include <utility>

#include <asio/async_result.hpp>
#include <asio/cancellation_signal.hpp>

#include "orrery/core/pinned.hpp"
#include "orrery/io/asio_loop.hpp"

namespace orrery {

struct use_operation_t {};
inline constexpr use_operation_t use_operation;

namespace detail {

// What a handler's arguments come to: nothing, the one value, or a tuple of them.
template <class... Values>
struct asio_values {
  using type = std::tuple<Values...>;
  static constexpr bool begins_with_error = false;
};
template <>
struct asio_values<> {
  using type = void;
  static constexpr bool begins_with_error = false;
};
template <class Value>
struct asio_values<Value> {
  using type = Value;
  static constexpr bool begins_with_error = false;
};

template <class... Args>
struct asio_outcome : asio_values<Args...> {};
template <class Error, class... Values>
  requires(std::is_same_v<Error, std::error_code> || std::is_same_v<Error, std::exception_ptr>)
struct asio_outcome<Error, Values...> : asio_values<Values...> {
  static constexpr bool begins_with_error = true;
};

struct asio_call {
  asio::cancellation_signal stop;
  std::atomic<bool> is_over{false};  // and what `stop` would reach may be gone
};

// `Start` makes the call, given a handler. Cancelling asks Asio to stop, and waits for the handler.
template <class Start, class... Args>
class [[nodiscard("an Asio call does nothing until you co_await it")]] asio_operation final
    : public operation<typename asio_outcome<Args...>::type> {
 public:
  // Only Asio can say when it has let go, and a set's destructor must not have to wait for that.
  static constexpr bool fits_in_a_slot = false;

  explicit asio_operation(Start start) : start_(std::move(start)) {}

  [[nodiscard]] const char* label() const noexcept override { return trace::labels::asio; }

  // Of a read or a write: the bytes that it moved, however it ended.
  [[nodiscard]] std::size_t transferred() const noexcept
    requires std::is_same_v<std::tuple<Args...>, std::tuple<std::error_code, std::size_t>>
  {
    return arguments_ ? std::get<1>(*arguments_) : 0;
  }

 private:
  // Its executor is the scheduler's own, so it runs on this thread whoever does the work.
  class handler {
   public:
    using executor_type = asio::io_context::executor_type;
    using cancellation_slot_type = asio::cancellation_slot;

    handler(asio_operation& waiting, executor_type executor) noexcept
        : waiting_(&waiting), executor_(std::move(executor)), slot_(waiting.call_->stop.slot()) {}
    handler(handler&& other) noexcept
        : waiting_(std::exchange(other.waiting_, nullptr)),
          executor_(std::move(other.executor_)),
          slot_(other.slot_) {}

    // Asio destroys a handler without calling it when its context is destroyed.
    ~handler() {
      if (waiting_ != nullptr) let_go();
    }

    [[nodiscard]] executor_type get_executor() const noexcept { return executor_; }
    [[nodiscard]] cancellation_slot_type get_cancellation_slot() const noexcept { return slot_; }

    void operator()(Args... args) {
      waiting_->arguments_.emplace(std::move(args)...);
      let_go();
    }

   private:
    void let_go() noexcept {
      waiting_->call_->is_over = true;
      std::exchange(waiting_, nullptr)->wake_from_outside();
    }

    asio_operation* waiting_;
    executor_type executor_;
    cancellation_slot_type slot_;
  };

  void drive(wake why) override {
    if (why == wake::start) {
      const auto executor = asio_context().get_executor();
      call_.emplace();
      this->arm(outside::signal);
      std::move(start_)(handler(*this, executor));
    } else if (arguments_) {
      std::apply([this](Args&... args) { conclude(args...); }, *arguments_);
    } else {
      this->fail(errc::closed);
    }
  }

  void on_cancel(stop_reason /*why*/) noexcept override {
    if (!call_->is_over) call_->stop.emit(asio::cancellation_type::terminal);
  }

  void conclude() { this->succeed(); }

  template <class First, class... Rest>
  void conclude(First& first, Rest&... rest) {
    if constexpr (!asio_outcome<Args...>::begins_with_error) {
      this->succeed(std::move(first), std::move(rest)...);
    } else if (first) {
      conclude_badly(first);
    } else {
      this->succeed(std::move(rest)...);
    }
  }

  void conclude_badly(std::error_code error) noexcept {
    // Asio has a category of its own for the system's codes, which compares equal to no std::errc.
    if (error.category() == asio::system_category())
      error = {error.value(), std::system_category()};
    if (error == std::errc::operation_canceled && this->cancel_reason() != stop_reason::none) {
      this->give_way();
    } else {
      this->fail(error);
    }
  }

  void conclude_badly(const std::exception_ptr& exception) noexcept {
    detail::ending thrown;
    thrown.fail(exception);
    if (thrown.code() == asio::error::operation_aborted) return conclude_badly(thrown.code());
    this->fail(exception);
  }

  Start start_;
  pinned<asio_call> call_;
  std::optional<std::tuple<Args...>> arguments_;
};

}  // namespace detail
}  // namespace orrery

template <class Result, class... Args>
class asio::async_result<orrery::use_operation_t, Result(Args...)> {
 public:
  template <class Initiation, class... Given>
  static auto initiate(Initiation initiation, orrery::use_operation_t /*token*/, Given... given) {
    auto start = [initiation = std::move(initiation),
                  ... given = std::move(given)](auto handler) mutable {
      std::move(initiation)(std::move(handler), std::move(given)...);
    };
    return orrery::detail::asio_operation<decltype(start), std::decay_t<Args>...>(std::move(start));
  }
};
