// Gates: operations that end when enough other operations of their set have.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "orrery/sets/batch.hpp"

namespace orrery {
namespace detail {

// A gate only watches. It never cancels a member, and never takes a member's result.
class [[nodiscard(
    "a gate does nothing until you give it to its set's start()")]] gate_operation final
    : public operation<batch> {
 public:
  // Throws usage_error unless the members are distinct, current, of one set, and enough.
  gate_operation(std::span<const operation_ref> members, std::size_t required, bool successes_only);

  [[nodiscard]] const char* label() const noexcept override { return trace::labels::gate; }
  [[nodiscard]] slot_mask members() const noexcept { return members_; }

  // Throws usage_error unless the gate can start in this set.
  void prepare_for(slot_table& set, std::source_location site);

  // One of its members has ended.
  void review() noexcept;

  void snapshot(trace::task_id owner) noexcept override;

 private:
  void drive(wake why) override;
  void trace_wiring() noexcept;

  // Which members had ended is no value to be lost: their own results are still in their slots.
  [[nodiscard]] bool yields_value() const noexcept override { return false; }

  const slot_table* set_ = nullptr;
  std::uint64_t serial_ = 0;  // of the set, when the members were named
  slot_mask members_ = 0;
  std::size_t required_;
  std::optional<std::size_t> slot_;  // the one that its set is about to give it
  bool successes_only_;
  bool is_wired_ = false;
};

template <class... Members>
concept gate_members = (std::convertible_to<const Members&, operation_ref> && ...);

template <class... Members>
std::array<operation_ref, sizeof...(Members)> references(const Members&... members) {
  return {operation_ref(members)...};
}

}  // namespace detail

// Each takes started operations, or a span of references to them. finish() on a gate gives the
// members that had ended when it did.
namespace gate {

using operation = detail::gate_operation;

// Succeeds when `count` members have ended, whatever their outcomes.
inline operation some(std::size_t count, std::span<const operation_ref> members) {
  return {members, count, false};
}

// Succeeds when `count` members have succeeded. Fails, with errc::unreachable, once they can't.
inline operation successes(std::size_t count, std::span<const operation_ref> members) {
  return {members, count, true};
}

inline operation all(std::span<const operation_ref> members) {
  return some(members.size(), members);
}

inline operation success(std::span<const operation_ref> members) {
  return successes(1, members);
}

template <class... Members>
  requires detail::gate_members<Members...>
operation some(std::size_t count, const Members&... members) {
  return some(count, std::span<const operation_ref>(detail::references(members...)));
}

template <class... Members>
  requires detail::gate_members<Members...>
operation successes(std::size_t count, const Members&... members) {
  return successes(count, std::span<const operation_ref>(detail::references(members...)));
}

template <class... Members>
  requires detail::gate_members<Members...>
operation all(const Members&... members) {
  return some(sizeof...(Members), members...);
}

template <class... Members>
  requires detail::gate_members<Members...>
operation success(const Members&... members) {
  return successes(1, members...);
}

}  // namespace gate
}  // namespace orrery
