// What every kind of socket is underneath, and what every operation on one does first and last.
//
// A handle and its operations share the core. So an operation can outlive the handle: it then finds
// the socket closed, and never a stale pointer or somebody else's descriptor.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <source_location>
#include <string_view>

#include "orrery/core/unique_descriptor.hpp"
#include "orrery/sync/local_object.hpp"

namespace orrery::detail {

using trace::direction;

class socket_core : public local_object {
 public:
  [[nodiscard]] bool is_open() const noexcept { return !is_closed_; }
  [[nodiscard]] int descriptor() const noexcept { return descriptor_.get(); }

  // For one that was made without, as a connect that has not started is.
  void adopt(unique_descriptor descriptor) noexcept { descriptor_ = std::move(descriptor); }

  // Ends what is pending with errc::closed, and gives up the descriptor.
  unique_descriptor close(std::source_location site);
  void close_or_abort() noexcept;  // where misuse from another thread can't be thrown

  void set_name(std::string_view name);

  // A call has found the socket not ready. Until the next edge, another would be wasted.
  void note_exhausted(readiness condition);
  [[nodiscard]] bool is_exhausted(readiness condition) const noexcept;

  // Has those who wait for `condition` look again, after the step in hand.
  void stir(readiness condition) noexcept;

 protected:
  // A derived class calls enlist() and retire(), between which snapshots may look at it.
  socket_core(object_kind kind, unique_descriptor descriptor, std::source_location site);
  ~socket_core() = default;

  virtual void on_close() noexcept {}
  [[nodiscard]] bool is_free_to_move() const noexcept override;

 private:
  friend class socket_operation;

  [[nodiscard]] watched_descriptor* record() const noexcept;
  watched_descriptor& watch();
  object_figures figures() noexcept final { return {.closed = !is_open()}; }

  unique_descriptor descriptor_;
  std::uint64_t serial_;  // unlike a descriptor's number, it is never used again
  wait_queue pausing_;    // operations that wait for no edge, so that close() can reach them
  std::atomic<std::size_t> active_operations_{0};  // written by its scheduler alone
  bool is_closed_ = false;
};

class socket_operation : public operation_base {
 public:
  [[nodiscard]] traced_object* object() noexcept override { return core_.get(); }

 protected:
  explicit socket_operation(std::shared_ptr<socket_core> core) noexcept : core_(std::move(core)) {}
  socket_operation(socket_operation&&) noexcept = default;
  ~socket_operation() = default;

  // One bounded step, on a socket that is open.
  virtual void attempt() = 0;

  // Before the first attempt, and once the outcome is known but before the owner hears of it.
  virtual void on_start() {}
  virtual void on_end() noexcept {}

  // Each ends a step.
  void wait_until(readiness condition);
  void back_off(std::error_code why);  // for an error that may pass, and that no edge will announce
  void give_others_a_turn();
  void wait_for_close() noexcept { arm(core_->pausing_); }

  // With a code, the message names this operation and its socket, and then the reason.
  using operation_base::fail;
  void fail(std::error_code error) { fail(error, error.message()); }
  void fail(std::error_code error, std::string_view reason);

  // Waits or fails, as errno says after a call that did not succeed.
  void wait_or_fail(readiness condition);

  [[nodiscard]] socket_core& core() const noexcept { return *core_; }
  [[nodiscard]] int descriptor() const noexcept { return core_->descriptor(); }
  [[nodiscard]] std::shared_ptr<socket_core> share_core() const noexcept { return core_; }

 private:
  void drive(wake why) final;
  void on_cancel(stop_reason why) noexcept final;
  void let_go() noexcept;

  std::shared_ptr<socket_core> core_;
  bool is_counted_ = false;
  std::uint8_t pauses_ = 0;
};

}  // namespace orrery::detail
