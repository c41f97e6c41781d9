// Where an operation lives once it has been started without being awaited.
#pragma once

#include <cstddef>
#include <optional>
#include <source_location>
#include <type_traits>
#include <utility>

#include "orrery/sets/slot_table.hpp"

namespace orrery {

// Names a started operation without owning it. It goes stale when the slot is freed.
struct operation_ref {
  const detail::slot_table* set = nullptr;
  std::size_t slot = 0;
  std::uint64_t generation = 0;

  bool operator==(const operation_ref&) const = default;
};

namespace detail {

class composite_base;

class holder : protected operation_owner {
 public:
  holder(const holder&) = delete;
  holder& operator=(const holder&) = delete;

  // It is empty before its operation is started, and again once that is finished or consumed.
  [[nodiscard]] bool is_empty() const noexcept { return held_ == nullptr; }
  [[nodiscard]] bool is_active() const noexcept { return !is_empty() && !held_->has_ended(); }
  [[nodiscard]] bool is_terminal() const noexcept { return !is_empty() && held_->has_ended(); }

  // `pending` while it is active or empty.
  [[nodiscard]] orrery::outcome outcome() const noexcept {
    return is_empty() ? outcome::pending : held_->ending().result();
  }

  // Asks the operation to give way. Does nothing unless it is active.
  void cancel(std::source_location site = std::source_location::current());

  // Frees the slot, and discards the outcome.
  void consume(std::source_location site = std::source_location::current());

  // Cancels, drains and discards whatever it holds, as its destructor does.
  void abandon() noexcept;

  // For its set.
  [[nodiscard]] operation_base& operation() const noexcept { return *held_; }
  void check_empty(std::source_location site) const {
    if (!is_empty()) [[unlikely]]
      refuse_reuse(site);
  }

 protected:
  holder() = default;
  ~holder() = default;

  // Frees the slot at the end of a block, whether that is left with the value or with an exception.
  class collection {
   public:
    collection(holder& ended, std::source_location site) noexcept : holder_(&ended), site_(site) {}
    collection(const collection&) = delete;
    collection& operator=(const collection&) = delete;
    ~collection() { holder_->release(trace::slot_release::finished, site_); }

   private:
    holder* holder_;
    std::source_location site_;
  };

  void check_collectable(const char* action, std::source_location site) const {
    if (set_ != nullptr) set_->check_scheduler(site);
    if (!is_terminal()) [[unlikely]]
      refuse_collection(action, site);
    if (set_ != nullptr) set_->check_no_gate_needs(slot_, site);
  }

  // `set` is null for the child of a composite that was awaited, which needs no slot.
  void occupy(operation_base& held, slot_table* set, std::size_t slot,
              composite_base* parent) noexcept;
  void operation_ended(operation_base& ended) noexcept final;
  void release(trace::slot_release how, std::source_location site) noexcept;
  virtual void destroy_operation() noexcept = 0;

  [[nodiscard]] operation_ref reference() const noexcept;

 private:
  placement place_for_trace() noexcept final;
  task_record* owning_task() noexcept final;
  slot_table* owning_set() noexcept final { return set_; }

  [[noreturn]] void refuse_reuse(std::source_location site) const;
  [[noreturn]] void refuse_collection(const char* action, std::source_location site) const;

  operation_base* held_ = nullptr;
  slot_table* set_ = nullptr;
  composite_base* parent_ = nullptr;
  std::size_t slot_ = 0;
};

template <class Op>
class holder_of : public holder {
 public:
  using value_type = value_of<Op>;

  // Frees the slot, and gives the value or throws what the outcome stands for.
  value_type finish(std::source_location site = std::source_location::current()) {
    static_assert(!Op::fills_its_own_buffer,
                  "this operation has your unique_buffer, and what it got is in there: call "
                  "finish(handle), or consume() to discard both");
    check_collectable("finish", site);
    const collection collecting(*this, site);
    return collect(*operation_, site);
  }

  // The same, but never throws the outcome.
  result<value_type> finish_as_result(std::source_location site = std::source_location::current()) {
    check_collectable("finish", site);
    const collection collecting(*this, site);
    return collect_result(*operation_);
  }

  // For an operation that was given a value: puts that in `target` if the operation still has it,
  // before anything is thrown. For one that gives a value: puts the value there.
  template <class Target>
    requires(!std::is_same_v<Target, std::source_location>)
  auto finish(Target& target, std::source_location site = std::source_location::current()) {
    check_collectable("finish", site);
    if constexpr (requires { operation_->check_target(target); }) operation_->check_target(target);
    const collection collecting(*this, site);
    if constexpr (requires { operation_->hand_back(target); }) {
      operation_->hand_back(target);
      return collect(*operation_, site);
    } else {
      target = collect(*operation_, site);
    }
  }

  // The provider's own members, while it is not empty.
  Op* operator->() noexcept { return &*operation_; }

  // For completion_set and composite. Nothing is moved unless there is a slot for it.
  void start(Op& description, slot_table* set, composite_base* parent, std::source_location site,
             stop_reason stop) {
    check_empty(site);
    const std::size_t slot = set != nullptr ? set->find_free_slot(site) : 0;
    operation_.emplace(std::move(description)).take_ownership();
    occupy(*operation_, set, slot, parent);
    if (operation_base::first_step(*operation_, *this, site, stop)) operation_ended(*operation_);
  }

 protected:
  holder_of() = default;
  ~holder_of() = default;

 private:
  void destroy_operation() noexcept final { operation_.reset(); }

  std::optional<Op> operation_;
};

}  // namespace detail

// An operation in a slot of a completion set. It can't move, but it can be kept in an array, and
// used again once it is empty. Destroying it abandons the operation.
template <class Op>
class [[nodiscard("an operation is abandoned at once if nothing holds it")]] started final
    : public detail::holder_of<Op> {
 public:
  started() = default;
  started(Op& description, detail::slot_table& set, std::source_location site, stop_reason stop) {
    this->start(description, &set, nullptr, site, stop);
  }
  ~started() {
    if (!this->is_empty()) this->abandon();
  }

  [[nodiscard]] operation_ref ref() const noexcept { return this->reference(); }
  operator operation_ref() const noexcept { return ref(); }
  [[nodiscard]] std::size_t slot() const noexcept { return ref().slot; }
};

}  // namespace orrery
