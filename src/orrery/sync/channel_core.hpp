// How items get from senders to receivers. channel.hpp has the operations that programs await.
//
// At most one of the two queues has waiters: senders wait only while the buffer is full, and
// receivers only while it is empty. An item moves once the other side is certain, and never before,
// so a wait that is cancelled has no effect to undo.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <source_location>
#include <string_view>
#include <type_traits>
#include <utility>

#include "orrery/core/shared_object.hpp"
#include "orrery/sync/item_rules.hpp"
#include "orrery/sync/local_object.hpp"
#include "orrery/sync/ring.hpp"

namespace orrery::detail {

// The two kinds of channel differ only in these: who may use one, and how a waiter is woken.
class one_scheduler : public local_object {
 protected:
  static constexpr bool is_shared = false;
  using guard_keeper = nothing;

  one_scheduler(std::string_view name, std::source_location site)
      : local_object(object_kind::channel, name, site) {}
  ~one_scheduler() = default;

  static guard_keeper keep_guard() noexcept { return {}; }
  static permission last_access() noexcept { return {}; }

  wait_queue senders_;
  wait_queue receivers_;
};

class any_thread : public shared_object {
 protected:
  static constexpr bool is_shared = true;
  using guard_keeper = std::shared_ptr<const void>;

  any_thread(std::string_view name, std::source_location site)
      : shared_object(object_kind::shared_channel, name, site) {}
  ~any_thread() = default;

  auto access(std::source_location /*site*/) { return shared_object::access(); }

  // The thread that served the last waiter may not have let go of the lock yet.
  auto last_access() { return std::unique_lock(guard()); }

  shared_wait_queue senders_{guard()};
  shared_wait_queue receivers_{guard()};
};

void trace_item_sent(traced_object& channel, std::uint64_t item, operation_base* waiter) noexcept;
void trace_item_received(traced_object& channel, std::uint64_t item,
                         operation_base* waiter) noexcept;

// What the channel needs to see of the operations in its queues.
template <class T>
class waiting_send : public operation_base {
 public:
  T* item = nullptr;  // null once it has gone into the channel

 protected:
  waiting_send() = default;
  waiting_send(waiting_send&&) noexcept = default;
  ~waiting_send() = default;
};

template <class T>
class waiting_receive : public operation_base {
 public:
  std::optional<T> item;

 protected:
  waiting_receive() = default;
  waiting_receive(waiting_receive&& other) noexcept : operation_base(std::move(other)) {}
  ~waiting_receive() = default;
};

// Every member needs access() first.
template <class T, class Sharing>
class channel_core : public Sharing {
 public:
  using Sharing::access;
  using Sharing::is_shared;
  using Sharing::keep_guard;
  using Sharing::receivers_;
  using Sharing::senders_;
  using typename Sharing::guard_keeper;

  channel_core(std::size_t most, std::string_view name, std::source_location site)
      : Sharing(name, site), capacity(most) {
    this->enlist();
  }

  virtual ~channel_core() {
    this->retire();
    [[maybe_unused]] const auto allowed = this->last_access();
    if (!senders_.empty()) destroyed_with_waiter(*this, senders_.front());
    if (!receivers_.empty()) destroyed_with_waiter(*this, receivers_.front());
  }

  // Moves the item to the longest-waiting receiver or into the buffer. False if there is no room.
  [[gnu::always_inline]] bool offer(T& item) {
    if constexpr (is_shared) rules::will_cross_threads(item);
    if (!receivers_.empty()) {
      hand_to_receiver(item);
      return true;
    }
    if (buffer.size() >= capacity) return false;
    store(item, nullptr);
    return true;
  }

  // Moves the oldest item into `into`, and lets a waiting sender in behind it. False if there is
  // none.
  [[gnu::always_inline]] bool take(std::optional<T>& into) {
    if (buffer.empty()) return !senders_.empty() && take_from_sender(into);
    into.emplace(std::move(buffer.front()));
    buffer.pop_front();
    note_received(*into, sent_ - buffer.size(), nullptr);
    if (!senders_.empty()) let_sender_in();
    return true;
  }

  void close(std::source_location site) noexcept {
    if (is_closed) return;
    this->trace_closed(site);
    is_closed = true;
    senders_.wake_all();
    receivers_.wake_all();
  }

  const std::size_t capacity;
  ring<T> buffer;
  bool is_closed = false;

 private:
  using rules = item_rules<T>;

  waiting_send<T>& first_sender() noexcept { return senders_.template front<waiting_send<T>>(); }

  [[gnu::always_inline]] void hand_to_receiver(T& item) {
    auto& receiver = receivers_.template front<waiting_receive<T>>();
    receiver.item.emplace(std::move(item));
    count_sent(nullptr);
    note_received(*receiver.item, sent_, &receiver);
    receivers_.succeed_front();
  }

  bool take_from_sender(std::optional<T>& into) {
    into.emplace(std::move(*first_sender().item));
    count_sent(&first_sender());
    note_received(*into, sent_, nullptr);
    release_first_sender();
    return true;
  }

  void let_sender_in() {
    try {
      store(*first_sender().item, &first_sender());
    } catch (...) {
      return;  // moving its item threw: it keeps that, and the receive that is in hand keeps its
               // own
    }
    release_first_sender();
  }

  void release_first_sender() noexcept {
    first_sender().item = nullptr;
    senders_.succeed_front();
  }

  [[gnu::always_inline]] void store(T& item, operation_base* waiter) {
    buffer.push_back(std::move(item));
    count_sent(waiter);
    if (trace::is_on())
      rules::trace_owner(buffer.back(), trace::buffer_place::channel,
                         static_cast<std::uint64_t>(this->id()));
  }

  void count_sent(operation_base* waiter) noexcept {
    ++sent_;
    if (trace::is_on()) trace_item_sent(*this, sent_, waiter);
  }

  void note_received(const T& item, std::uint64_t number, operation_base* waiter) noexcept {
    if (!trace::is_on()) return;
    trace_item_received(*this, number, waiter);
    if (waiter != nullptr)
      rules::trace_owner(item, trace::buffer_place::operation,
                         static_cast<std::uint64_t>(waiter->id()));
  }

  object_figures figures() noexcept override {
    return {.capacity = capacity, .level = buffer.size(), .items_sent = sent_, .closed = is_closed};
  }

  std::uint64_t sent_ = 0;
};

}  // namespace orrery::detail
