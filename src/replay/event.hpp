// Any one event of the table, and how to decode it from bytes that can't be trusted.
#pragma once

#include <string_view>
#include <variant>

#include "orrery/trace/encoding.hpp"

namespace orrery::replay {

#define ORRERY_ALTERNATIVE(code, title, summary, fields) , trace::title
#define ORRERY_NO_FIELD(type, field)

// Holds std::monostate where there is no event. Its texts point into the bytes it came from.
using event = std::variant<std::monostate ORRERY_EVENTS(ORRERY_ALTERNATIVE, ORRERY_ALTERNATIVE,
                                                        ORRERY_NO_FIELD)>;

// Not std::holds_alternative, which in libstdc++ 12 searches the list of types at run time.
template <class... Events>
bool is_one_of(const event& any) {
  return ((std::get_if<Events>(&any) != nullptr) || ...);
}

// Takes one event off the front of `bytes`. Gives no event if they are malformed or cut short.
event decode(std::string_view& bytes, trace::recent_ids& recent);

// The reverse of decode().
void append_event(const event& next, std::string& bytes, trace::recent_ids& recent);

}  // namespace orrery::replay
