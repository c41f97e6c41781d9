#include "replay/model.hpp"

#include <type_traits>

#include "replay/transition_objects.hpp"

namespace orrery::replay {

model::snapshot_use model::snapshot() const {
  return contexts_.empty() ? snapshot_use::none : contexts_[now_.acting_thread].snapshot;
}

bool model::is_step(const event& next) const {
  if (snapshot() != snapshot_use::none) return is_one_of<trace::gap>(next);
  return std::visit(
      [](const auto& e) {
        using type = std::decay_t<decltype(e)>;
        if constexpr (std::is_same_v<type, std::monostate>) {
          return false;
        } else {
          return type::is_step;
        }
      },
      next);
}

bool model::ignores(const event& next) const {
  return snapshot() == snapshot_use::skipping &&
         !is_one_of<trace::gap, trace::snapshot_ended, trace::tick, trace::thread_switched>(next);
}

void model::apply(const event& next) {
  if (ignores(next)) return;
  object_transition change(*this);
  if (contexts_.empty()) change(trace::thread_switched{0});
  if (is_step(next)) ++now_.step;
  std::visit(change, next);
}

std::size_t model::weight() const {
  return now_.threads.size() + now_.tasks.size() + now_.operations.size() +
         4 * now_.objects.size() + nested_;
}

}  // namespace orrery::replay
