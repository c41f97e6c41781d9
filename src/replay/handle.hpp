#pragma once

#include <variant>

#include "replay/event.hpp"

namespace orrery::replay {

template <class... Handlers>
struct overloaded : Handlers... {
  using Handlers::operator()...;
};

// Calls the handler that takes this kind of event, if there is one.
template <class... Handlers>
void handle(const event& next, Handlers... handlers) {
  auto ignore = [](const auto& /*other*/) {};
  std::visit(overloaded<Handlers..., decltype(ignore)>{handlers..., ignore}, next);
}

}  // namespace orrery::replay
