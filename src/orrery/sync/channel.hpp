// Channels: a bounded queue between tasks, where a sender waits for room and a receiver for an
// item.
#pragma once

#include <cstddef>
#include <optional>
#include <source_location>
#include <string_view>
#include <type_traits>
#include <utility>

#include "orrery/core/scheduler.hpp"
#include "orrery/sync/channel_operations.hpp"

namespace orrery {
namespace detail {

void refuse_blocking_in_a_task(const char* what, std::source_location site);

template <class T, class Sharing>
class basic_channel {
  static_assert(
      std::is_object_v<T> && std::is_move_constructible_v<T> && !std::is_const_v<T>,
      "a channel carries values that can be moved. To signal without a value, use an event");

 public:
  using send_operation = detail::send_operation<T, Sharing>;
  using receive_operation = detail::receive_operation<T, Sharing, T>;
  using next_operation = detail::receive_operation<T, Sharing, std::optional<T>>;

  // With a capacity of 0, a send and a receive have to meet.
  explicit basic_channel(std::size_t capacity,
                         std::source_location site = std::source_location::current())
      : core_(capacity, {}, site) {}
  basic_channel(std::string_view name, std::size_t capacity,
                std::source_location site = std::source_location::current())
      : core_(capacity, name, site) {}

  // Waits for room. Fails with errc::closed. It only borrows `item`, and moves from it on success.
  // A value that is as cheap to copy as to borrow is copied.
  send_operation send(T&& item)
    requires(!std::is_trivially_copyable_v<T> || !std::is_copy_constructible_v<T>)
  {
    return send_operation(core_, item);
  }
  send_operation send(const T& item)
    requires std::is_copy_constructible_v<T>
  {
    return send_operation(core_, std::in_place, item);
  }

  // Waits for an item. Fails with errc::closed once the channel is closed and empty.
  receive_operation receive() noexcept { return receive_operation(core_); }

  // The same, but gives an empty optional at the end: `while (auto item = co_await inbox.next())`.
  next_operation next() noexcept { return next_operation(core_); }

  // Never waits. False, with `item` untouched, if there is no room or the channel is closed.
  [[nodiscard]] bool try_send(T&& item,
                              std::source_location site = std::source_location::current()) {
    item_rules<T>::check_sendable(item);
    [[maybe_unused]] const auto allowed = core_.access(site);
    return !core_.is_closed && core_.offer(item);
  }
  [[nodiscard]] bool try_send(const T& item,
                              std::source_location site = std::source_location::current())
    requires std::is_copy_constructible_v<T>
  {
    return try_send(T(item), site);
  }

  // Never waits. Empty if there is no item.
  std::optional<T> try_receive(std::source_location site = std::source_location::current()) {
    [[maybe_unused]] const auto allowed = core_.access(site);
    std::optional<T> item;
    if (core_.take(item)) trace_owned_by_task(*item);
    return item;
  }

  // Fails every send, waiting or later. Receivers still get what is in the buffer.
  void close(std::source_location site = std::source_location::current()) {
    [[maybe_unused]] const auto allowed = core_.access(site);
    core_.close(site);
  }

  [[nodiscard]] bool is_closed(std::source_location site = std::source_location::current()) const {
    [[maybe_unused]] const auto allowed = core_.access(site);
    return core_.is_closed;
  }
  [[nodiscard]] std::size_t size(
      std::source_location site = std::source_location::current()) const {
    [[maybe_unused]] const auto allowed = core_.access(site);
    return core_.buffer.size();
  }
  [[nodiscard]] std::size_t capacity() const noexcept { return core_.capacity; }

 private:
  mutable channel_core<T, Sharing> core_;
};

}  // namespace detail

// For the tasks of one scheduler. It takes no lock.
template <class T>
class channel : public detail::basic_channel<T, detail::one_scheduler> {
 public:
  using detail::basic_channel<T, detail::one_scheduler>::basic_channel;
};

// For any schedulers and threads.
template <class T>
class shared_channel : public detail::basic_channel<T, detail::any_thread> {
 public:
  using detail::basic_channel<T, detail::any_thread>::basic_channel;

  // For a plain thread. Each blocks it, and waits in the same queue as the tasks do.

  // Throws std::system_error with errc::closed, and then leaves `item` untouched.
  void blocking_send(T&& item, std::source_location site = std::source_location::current()) {
    detail::refuse_blocking_in_a_task("blocking_send", site);
    if (this->try_send(std::move(item), site)) return;
    // NOLINTNEXTLINE(bugprone-use-after-move): it is moved from only on success
    orrery::run(detail::as_task(this->send(std::move(item)), {site, "blocking_send"}), {}, site);
  }
  void blocking_send(const T& item, std::source_location site = std::source_location::current())
    requires std::is_copy_constructible_v<T>
  {
    blocking_send(T(item), site);
  }

  // Empty once the channel is closed and empty.
  std::optional<T> blocking_receive(std::source_location site = std::source_location::current()) {
    detail::refuse_blocking_in_a_task("blocking_receive", site);
    if (std::optional<T> item = this->try_receive(site)) return item;
    return orrery::run(detail::as_task(this->next(), {site, "blocking_receive"}), {}, site);
  }
};

}  // namespace orrery
