// The picture of one set, channel, pool or lock: boxes, wires between them, and queues.
//
// tile_contents.cpp says what each kind of object puts in one, and tile.cpp draws any of them.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "panels/looks.hpp"

namespace orrery::visualizer {

// A slot, a buffer, or a place in a channel.
struct cell {
  std::string name;
  std::string corner;
  std::string state;
  std::string detail;  // for the tooltip
  tone shade = tone::neutral;
  bool vacant = true;
  task_id task{};
};

// From a gate to its members, or from a hidden child to its parent. Ends are places among the
// cells.
struct wire {
  std::size_t from = 0;
  std::vector<std::size_t> to;
  std::string label;
  tone shade = tone::accent;
};

struct queue {
  std::string label;
  std::vector<badge> first;  // as many as could ever fit
  std::size_t length = 0;
};

struct tile {
  object_id object{};
  std::string title;
  std::vector<badge> status;
  point cell_size;
  std::vector<cell> cells;
  std::size_t spare_cells = 0;  // the last ones, which are not worth a row of their own
  std::vector<wire> wires;
  std::vector<queue> queues;
  bool wide = false;  // wants the whole width of the stage
};

// False of schedulers and scopes, which the stage shows in other ways.
bool has_tile(const replay::object& object);

// The waiters of an object: all of them, or those of one label.
queue queue_of(const session& shown, object_id object, std::string label,
               std::string_view only = {});
void add_waiter(queue& waiting, const session& shown, const replay::operation& waiter, tone shade);

// For a socket, a connection, a file and the like.
void fill_io(tile& picture, const session& shown, const replay::object& object);

tile tile_of(const session& shown, const replay::object& object);
tile tile_of_threads(const session& shown);

float height_of(const tile& picture, float width);
void draw_tile(canvas& ui, session& shown, const tile& picture, rect box);

}  // namespace orrery::visualizer
