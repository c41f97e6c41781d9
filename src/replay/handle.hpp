#pragma once

#include <type_traits>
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

// Calls visit(name, type, value) for each field of the event.
template <class Visitor>
void each_field_of(const event& any, Visitor visit) {
  std::visit(
      [&visit](auto copy) {
        if constexpr (!std::is_same_v<decltype(copy), std::monostate>) each_field(copy, visit);
      },
      any);
}

inline std::string_view name_of_event(const event& step) {
  return std::visit(
      [](const auto& e) -> std::string_view {
        if constexpr (std::is_same_v<decltype(e), const std::monostate&>) {
          return "";
        } else {
          return e.event_name;
        }
      },
      step);
}

}  // namespace orrery::replay
