// What scopes, sets, channels, locks and pools have in common: a name, and a place in the trace.
#pragma once

#include <cstdint>
#include <mutex>
#include <source_location>
#include <string>
#include <string_view>

#include "orrery/core/list.hpp"
#include "orrery/core/thread_state.hpp"
#include "orrery/trace/identity.hpp"
#include "orrery/trace/recorder.hpp"

namespace orrery::detail {

using trace::object_kind;

// How an object stands now. See object_opened in trace/events.hpp.
struct object_figures {
  std::uint64_t capacity = 0;
  std::uint64_t level = 0;
  std::uint64_t items_sent = 0;
  trace::task_id holder{};
  bool closed = false;
  bool stopping = false;
};

class traced_object : public list_link<traced_object> {
 public:
  // Introduces the object to the trace the first time that it is asked for.
  virtual trace::object_id id() noexcept;

  // For messages: `channel "inbox" (main.cpp:12)`.
  [[nodiscard]] std::string title() const;
  [[nodiscard]] const std::string& name() const noexcept { return name_; }

  // Describes the object in a snapshot of this scheduler, if it belongs there.
  virtual void snapshot(scheduler_core& taker) noexcept;

  // The scheduler is about to return from run(). An object that belongs to it now belongs to none.
  virtual void leave(scheduler_core& /*finished*/) noexcept {}

 protected:
  traced_object(object_kind kind, std::string_view name, std::source_location site)
      : name_(name), site_(site), kind_(kind) {}
  ~traced_object() = default;

  [[nodiscard]] virtual object_figures figures() noexcept { return {}; }

  // Null for an object that any thread may use.
  [[nodiscard]] virtual scheduler_core* home() const noexcept { return nullptr; }

  [[nodiscard]] bool is_in_trace() const noexcept { return id_.is_known(); }
  void describe() noexcept;
  void rename(std::string_view name) { name_ = name; }
  void trace_stopping(trace::stop_reason why, std::source_location site) noexcept;
  void trace_closed(std::source_location site) noexcept;
  void trace_ended() noexcept;

 private:
  std::string name_;
  std::source_location site_;
  trace::identity<trace::object_id> id_;
  object_kind kind_;
  bool has_ended_ = false;
};

// An object that has a life of its own, outside any task's frame. It stands in one list for the
// whole process, where snapshots find it.
class listed_object : public traced_object {
 public:
  static void snapshot_all(scheduler_core& taker) noexcept;
  static void leave_all(scheduler_core& finished) noexcept;

 protected:
  using traced_object::traced_object;
  ~listed_object() = default;

  // The last thing its constructor does and the first that its destructor does: in between, another
  // thread's snapshot may look at it.
  void enlist() noexcept;
  void retire() noexcept;

  [[nodiscard]] static std::unique_lock<std::mutex> hold_off_snapshots() noexcept;
};

}  // namespace orrery::detail
