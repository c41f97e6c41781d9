// The send and the receive of a channel.
#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

#include "orrery/core/task_record.hpp"
#include "orrery/sync/channel_core.hpp"

namespace orrery::detail {

template <class T>
void trace_owned_by_task(const T& item) noexcept {
  if (trace::is_on())
    item_rules<T>::trace_owner(item, trace::buffer_place::task,
                               static_cast<std::uint64_t>(running_task_id()));
}

template <class T, class Sharing>
class [[nodiscard("send does nothing until you co_await it")]] send_operation final
    : public waiting_send<T> {
 public:
  using value_type = void;

  send_operation(channel_core<T, Sharing>& channel, T& borrowed) : channel_(&channel) {
    item_rules<T>::check_sendable(borrowed);
    this->item = &borrowed;
  }
  send_operation(channel_core<T, Sharing>& channel, std::in_place_t /*tag*/, const T& copied)
      : channel_(&channel), owned_(std::in_place, copied) {}

  [[nodiscard]] const char* label() const noexcept override { return trace::labels::send; }
  [[nodiscard]] traced_object* object() noexcept override { return channel_; }

  void take_ownership() {
    if (!owned_) owned_.emplace(std::move(*this->item));
  }
  static nothing take_value() noexcept { return {}; }

  [[gnu::always_inline]] bool try_at_once()
    requires(!channel_core<T, Sharing>::is_shared)
  {
    return channel_->is_ours() && !channel_->is_closed &&
           channel_->offer(owned_ ? *owned_ : *this->item);
  }

  void check_target(const T& target) const {
    if (still_has_item()) item_rules<T>::check_target(target, *owned_);
  }
  void hand_back(T& target) {
    if (!still_has_item()) return;
    target = std::move(*owned_);
    trace_owned_by_task(target);
  }

 private:
  [[gnu::always_inline]] void drive(wake why) override {
    if (why != wake::start) {
      conclude(this->item == nullptr);  // a receiver took the item, or else the channel was closed
      return;
    }
    if (owned_) this->item = &*owned_;
    [[maybe_unused]] const auto allowed = channel_->access(this->site());
    const bool is_open = !channel_->is_closed;
    if (!is_open || channel_->offer(*this->item)) {
      conclude(is_open);
      return;
    }
    if (owned_ && trace::is_on()) {
      item_rules<T>::trace_owner(*owned_, trace::buffer_place::operation,
                                 static_cast<std::uint64_t>(this->id()));
    }
    guard_ = channel_->keep_guard();
    this->arm(channel_->senders_);
  }

  void conclude(bool was_sent) noexcept {
    if (was_sent) {
      this->publish_success();
    } else {
      this->fail(errc::closed);
    }
  }

  [[nodiscard]] bool still_has_item() const noexcept {
    return owned_ && !this->ending().succeeded();
  }

  channel_core<T, Sharing>* channel_;
  [[no_unique_address]] typename channel_core<T, Sharing>::guard_keeper guard_;
  std::optional<T> owned_;
};

// `Value` is T, or an optional that is empty at the end of the channel.
template <class T, class Sharing, class Value>
class [[nodiscard("receive does nothing until you co_await it")]] receive_operation final
    : public waiting_receive<T> {
 public:
  using value_type = Value;

  explicit receive_operation(channel_core<T, Sharing>& channel) noexcept : channel_(&channel) {}

  [[nodiscard]] const char* label() const noexcept override { return trace::labels::receive; }
  [[nodiscard]] traced_object* object() noexcept override { return channel_; }

  [[gnu::always_inline]] bool try_at_once()
    requires(!channel_core<T, Sharing>::is_shared)
  {
    return channel_->is_ours() && channel_->take(this->item);
  }

  Value take_value() {
    if (this->item) trace_owned_by_task(*this->item);
    if constexpr (ends_quietly) {
      return std::move(this->item);
    } else {
      return std::move(*this->item);
    }
  }

  void check_target(const T& target) const {
    if (this->item) item_rules<T>::check_target(target, *this->item);
  }

 private:
  static constexpr bool ends_quietly = !std::is_same_v<Value, T>;

  [[gnu::always_inline]] void drive(wake why) override {
    if (why == wake::start) {
      [[maybe_unused]] const auto allowed = channel_->access(this->site());
      if (channel_->take(this->item)) {
        if (trace::is_on())
          item_rules<T>::trace_owner(*this->item, trace::buffer_place::operation,
                                     static_cast<std::uint64_t>(this->id()));
      } else if (!channel_->is_closed) {
        guard_ = channel_->keep_guard();
        this->arm(channel_->receivers_);
        return;
      }
    }
    if (this->item || ends_quietly) {
      this->publish_success();
    } else {
      this->fail(errc::closed);
    }
  }

  [[nodiscard]] bool yields_value() const noexcept override { return this->item.has_value(); }

  channel_core<T, Sharing>* channel_;
  [[no_unique_address]] typename channel_core<T, Sharing>::guard_keeper guard_;
};

}  // namespace orrery::detail
