// The latest part of a recording, in memory: what the flight recorder keeps, and what a viewer
// does.
//
// Events mean little without the snapshot before them, so the old ones go a stretch at a time. A
// stretch is one thread's chunks, from a fresh one up to the next fresh one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "orrery/trace/file_format.hpp"
#include "orrery/trace/wire.hpp"

namespace orrery::trace {

class backlog {
 public:
  // Each thread's latest stretch is kept whatever the limit, as it holds that thread's state.
  explicit backlog(std::size_t limit) : limit_(limit) {}

  // Takes fresh_chunk, chunk, more_events, thread_ended and lost.
  void add(const wire::message& head, std::string_view events) {
    if (head.about == wire::subject::lost) {
      while (!open_.empty()) {
        interrupted_.insert(open_.begin()->first);
        close(open_.begin()->first);
      }
      return;
    }
    const bool is_fresh = head.about == wire::subject::fresh_chunk;
    if (is_fresh || head.about == wire::subject::thread_ended) close(head.thread);
    if (is_fresh) open_[head.thread] = {head.thread, interrupted_.erase(head.thread) != 0, {}, 0};

    const auto found = open_.find(head.thread);
    if (found == open_.end()) return;
    stretch& latest = found->second;
    if (latest.size > std::max(limit_, longest_stretch)) {
      interrupted_.insert(head.thread);  // a turn that never ends has no snapshot to go on from
      return;
    }
    const bool begins_chunk = head.about != wire::subject::more_events;
    if (begins_chunk) latest.chunks.push_back({head.number, {}});
    latest.chunks.back().events += events;
    const std::size_t added = events.size() + (begins_chunk ? sizeof(chunk) : 0);
    latest.size += added;
    size_ += added;
    for (; size_ > limit_ && !closed_.empty(); closed_.pop_front(), ++drops_)
      size_ -= closed_.front().size;
  }

  [[nodiscard]] std::size_t size() const { return size_; }

  // While this stays the same, so do the numbers of the steps.
  [[nodiscard]] std::uint64_t drops() const { return drops_; }

  // The bytes of a .orr file.
  [[nodiscard]] std::string as_trace(std::uint32_t process) const {
    std::string file(wire::bytes_of(file_header{.process = process}));
    file.reserve(size_);
    std::map<std::uint32_t, std::uint32_t> sequences;
    const auto write = [&](const stretch& each) {
      std::uint32_t& sequence = sequences[each.thread];
      if (each.follows_loss) ++sequence;  // which the reader takes for a gap
      for (const chunk& part : each.chunks) {
        append_chunk(file, {.thread = each.thread, .sequence = sequence++, .time = part.time},
                     part.events);
      }
    };
    for (const stretch& each : closed_) write(each);
    for (const auto& [thread, each] : open_) write(each);
    // A thread that has not been heard of since a loss ends in a gap.
    for (const auto& [thread, sequence] : sequences) {
      if (interrupted_.contains(thread))
        append_chunk(file, {.thread = thread, .sequence = sequence + 1}, {});
    }
    return file;
  }

 private:
  static constexpr std::size_t longest_stretch = std::size_t{64} << 20U;

  struct chunk {
    std::uint64_t time = 0;
    std::string events;
  };

  struct stretch {
    std::uint32_t thread = 0;
    bool follows_loss = false;
    std::vector<chunk> chunks;
    std::size_t size = 0;
  };

  void close(std::uint32_t thread) {
    if (auto node = open_.extract(thread)) closed_.push_back(std::move(node.mapped()));
  }

  std::size_t limit_;
  std::size_t size_ = 0;
  std::uint64_t drops_ = 0;
  std::deque<stretch> closed_;  // in the order they ended
  std::map<std::uint32_t, stretch> open_;
  std::set<std::uint32_t> interrupted_;  // threads that have not begun afresh since a loss
};

}  // namespace orrery::trace
