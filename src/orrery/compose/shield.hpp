// shield: work that a cancellation must not interrupt, such as clean-up that has to wait.
#pragma once

#include <source_location>
#include <utility>

#include "orrery/compose/wrapper.hpp"

namespace orrery {
namespace detail {

class shield_logic : public wrapper_base {
 public:
  [[nodiscard]] const char* label() const noexcept final { return trace::labels::shield; }

 protected:
  shield_logic() = default;
  shield_logic(shield_logic&&) noexcept = default;
  ~shield_logic() = default;

 private:
  void drive(wake why) final;
  void on_cancel(stop_reason why) noexcept final;
};

}  // namespace detail

// Keeps stop requests from the work. The request stays in force, and is seen at the next wait after
// the shield. Only shutdown() and a deadlock reach through. A timeout inside the shield works.
template <class Work>
auto shield(Work work, std::source_location site = std::source_location::current()) {
  return detail::wrap<detail::shield_logic>(std::move(work), site);
}

}  // namespace orrery
