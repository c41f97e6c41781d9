// What sockets, connections and files show of themselves: leases, their queues, and a handshake.
#include <fmt/format.h>

#include "panels/tile.hpp"
#include "replay/names.hpp"
#include "replay/outline.hpp"

namespace orrery::visualizer {
namespace {

using replay::direction;
using replay::security;

tone tone_of_io(const replay::object& object) {
  if (object.closed) return tone::stop;
  if (object.security == security::failed ||
      object.side(direction::send).state == trace::direction_state::broken)
    return tone::failure;
  if (object.security == security::handshaking) return tone::ready;
  return object.security == security::secure ? tone::shield : tone::neutral;
}

// A server has many sockets, and most of them have little to show.
void add_unless_empty(tile& picture, queue line) {
  if (line.length > 0) picture.queues.push_back(std::move(line));
}

// The holder comes first, and those who queue stand behind it.
queue queue_for_lease(const session& shown, const replay::object& stream, direction way) {
  queue line{fmt::format("{} lease", to_string(way)), {}, 0};
  const replay::stream_side& side = stream.side(way);
  if (const replay::operation* holder = shown.now().find(side.holder)) {
    add_waiter(line, shown, *holder, tone::running);
    line.first.back().label += " holds it";
  }
  for (const replay::operation_id id : side.queue) {
    if (const replay::operation* waiter = shown.now().find(id))
      add_waiter(line, shown, *waiter, tone::waiting);
  }
  return line;
}

void add_turns(tile& picture, const session& shown, const replay::object& stream) {
  picture.cell_size = {100, 40};
  const auto add = [&]() -> cell& {
    cell& box = picture.cells.emplace_back();
    picture.wide = true;
    box.corner = fmt::format("turn {}", picture.cells.size());
    return box;
  };
  for (const replay::handshake_turn& turn : stream.turns) {
    cell& box = add();
    const bool wrote = turn.way == direction::send;
    box.vacant = false;
    box.shade = wrote ? tone::running : tone::waiting;
    box.name = fmt::format("{} {} B", wrote ? "wrote" : "read", replay::with_commas(turn.bytes));
  }
  if (stream.security != security::handshaking) return;
  for (const replay::operation* driver : shown.census().waiters.of(stream.id)) {
    const bool writes = driver->armed == trace::source::writable;
    if (!writes && driver->armed != trace::source::readable) continue;
    add().name = writes ? "waits to write" : "waits to read";
    return;
  }
}

}  // namespace

void fill_io(tile& picture, const session& shown, const replay::object& object) {
  picture.status.push_back({replay::condition_of_io(object), tone_of_io(object)});
  if (!replay::is_stream(object.kind)) {
    const bool is_file = object.kind == replay::object_kind::file;
    add_unless_empty(picture, queue_of(shown, object.id, is_file ? "in flight" : "waiting"));
    return;
  }
  add_turns(picture, shown, object);
  for (const direction way : {direction::receive, direction::send})
    add_unless_empty(picture, queue_for_lease(shown, object, way));
}

}  // namespace orrery::visualizer
