// with_stop: work that a std::stop_token can cancel, from any thread.
#pragma once

#include <source_location>
#include <stop_token>
#include <utility>

#include "orrery/compose/wrapper.hpp"

namespace orrery {
namespace detail {

class stop_token_logic : public wrapper_base {
 public:
  [[nodiscard]] const char* label() const noexcept final { return trace::labels::with_stop; }

 protected:
  explicit stop_token_logic(std::stop_token token) noexcept : token_(std::move(token)) {}
  stop_token_logic(stop_token_logic&&) noexcept = default;
  ~stop_token_logic() = default;

 private:
  struct waker {
    stop_token_logic* self;
    void operator()() const noexcept { self->wake_from_outside(); }
  };

  void drive(wake why) final {
    if (why != wake::start) {
      wrapped().request_cancel(stop_reason::stop_token);
    } else if (token_.stop_requested() && cancel_reason() == stop_reason::none) {
      start_branch(wrapped(), stop_reason::stop_token);
    } else {
      wrapper_base::drive(why);
      if (has_ended() || !token_.stop_possible()) return;
      arm(outside::signal);
      callback_.emplace(token_, waker{this});
    }
  }

  void operation_ended(operation_base& ended) noexcept final {
    callback_.reset();  // waits for the callback, if another thread is inside it
    publish(ended.ending());
  }

  std::stop_token token_;
  pinned<std::stop_callback<waker>> callback_;
};

}  // namespace detail

// If the token stops the work, std::system_error is thrown with std::errc::operation_canceled once
// the work has unwound. The awaiting task itself has not been told to stop.
template <class Work>
auto with_stop(std::stop_token token, Work work,
               std::source_location site = std::source_location::current()) {
  return detail::wrap<detail::stop_token_logic>(std::move(work), site, std::move(token));
}

}  // namespace orrery
