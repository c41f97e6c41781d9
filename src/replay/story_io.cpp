// The sentences about sockets, files, leases and TLS.
#include <fmt/format.h>

#include "replay/narrator.hpp"

namespace orrery::replay {

std::string narrator::tell(const trace::bytes_moved& e) const {
  const operation* op = now_.find(e.operation);
  const object* target = op != nullptr ? now_.find(op->object) : nullptr;
  const bool is_inward = e.way == direction::receive;
  const std::string bytes = count_of(e.count, "byte");
  if (target == nullptr) return fmt::format("{} moves {}.", capitalized(what(e.operation)), bytes);
  if (target->security == security::handshaking) {
    return fmt::format("{} takes a turn in the handshake on {}: it {} {}.", who(op->owner),
                       what(target->id), is_inward ? "reads" : "writes", bytes);
  }
  const bool is_file = target->kind == object_kind::file;
  const std::string_view inward = is_file ? "reads" : "receives";
  const std::string_view outward = is_file ? "writes" : "sends";
  return fmt::format("{} {} {} {} {}{}.", who(op->owner), is_inward ? inward : outward, bytes,
                     is_inward ? "from" : (is_file ? "to" : "on"), what(target->id), at(op->site));
}

std::string narrator::tell(const trace::lease_changed& e) const {
  const std::string claimant = capitalized(what(e.operation));
  const std::string lease = fmt::format("the {} lease of {}", to_string(e.way), what(e.object));
  const object* stream = now_.find(e.object);
  const stream_side* side = stream != nullptr ? &stream->side(e.way) : nullptr;
  switch (e.change) {
    case trace::lease_change::queued:
      if (side == nullptr || side->holder == operation_id::none)
        return fmt::format("{} queues for {}.", claimant, lease);
      return fmt::format("{} queues for {}, which {} holds.", claimant, lease, what(side->holder));
    case trace::lease_change::granted: return fmt::format("{} now holds {}.", claimant, lease);
    case trace::lease_change::released: break;
  }
  const bool held = side == nullptr || side->holder == e.operation;
  return fmt::format("{} {} {}.", claimant, held ? "releases" : "leaves the queue for", lease);
}

std::string narrator::tell(const trace::security_changed& e) const {
  const std::string stream = what(e.object);
  switch (e.to) {
    case security::handshaking: return fmt::format("A handshake begins on {}.", stream);
    case security::secure:
      return fmt::format("The handshake on {} is complete: from here on it is encrypted.", stream);
    case security::failed: return fmt::format("TLS has failed on {}, for good.", stream);
    case security::plain: break;
  }
  return fmt::format("Nothing on {} is encrypted.", stream);
}

std::string narrator::tell(const trace::direction_ended& e) const {
  const std::string stream = what(e.object);
  if (e.way == direction::receive)
    return fmt::format("The peer of {} has finished sending.", stream);
  if (e.how == trace::direction_state::broken) {
    return fmt::format(
        "A send on {} was cut short with half a message out, so every later one will fail.",
        stream);
  }
  return fmt::format("This end of {} has finished sending. It can still receive.", stream);
}

std::string narrator::tell(const trace::operation_backs_off& e) const {
  return fmt::format("{} meets \"{}\", and will try again after a pause.",
                     capitalized(what(e.operation)), first_line_of(e.error));
}

}  // namespace orrery::replay
