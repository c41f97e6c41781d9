// event: a flag that tasks can wait for.
#pragma once

#include <source_location>
#include <string_view>

#include "orrery/sync/local_object.hpp"

namespace orrery {

// For the tasks of one scheduler. Once set it stays set, until reset().
class event final : private detail::local_object {
 public:
  class [[nodiscard("wait does nothing until you co_await it")]] wait_operation final
      : public operation<> {
   public:
    explicit wait_operation(event& awaited) noexcept : event_(&awaited) {}

    [[nodiscard]] const char* label() const noexcept override { return "wait"; }
    [[nodiscard]] detail::traced_object* object() noexcept override { return event_; }

   private:
    void drive(wake why) override {
      // A waiter that was woken succeeds, even if the event has been reset since.
      if (why != wake::start || event_->is_set(site())) {
        succeed();
      } else {
        arm(event_->waiters_);
      }
    }

    event* event_;
  };

  // Not explicit, so that `{}` makes one in an array or a struct.
  event(std::source_location site = std::source_location::current()) : event({}, site) {}
  explicit event(std::string_view name,
                 std::source_location site = std::source_location::current());
  ~event();

  wait_operation wait() noexcept { return wait_operation(*this); }

  // Makes every waiter ready. None of them runs inside this call.
  void set(std::source_location site = std::source_location::current()) { change(true, site); }
  void reset(std::source_location site = std::source_location::current()) { change(false, site); }

  [[nodiscard]] bool is_set(std::source_location site = std::source_location::current()) {
    access(site);
    return is_set_;
  }

 private:
  void change(bool to, std::source_location site);
  detail::object_figures figures() noexcept override {
    return {.capacity = 1, .level = is_set_ ? 1U : 0U};
  }

  wait_queue waiters_;
  bool is_set_ = false;
};

}  // namespace orrery
