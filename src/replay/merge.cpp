#include "replay/merge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <queue>
#include <utility>

#include "replay/trace_error.hpp"

namespace orrery::replay {
namespace {

// One thread's chunks, and how far they have been read.
struct stream {
  std::vector<const chunk*> chunks;
  std::size_t next_chunk = 0;
  std::uint32_t expected_sequence = 0;
  std::string_view bytes;
  trace::recent_ids recent;
  std::uint64_t time = 0;       // of the next event
  std::uint64_t told_time = 0;  // the sum of the ticks passed on so far
  std::optional<std::uint64_t> index;
};

class merger {
 public:
  merger(const chunked_file& file, const std::function<void(const event&)>& take)
      : file_(&file), take_(&take) {}

  void run() {
    std::map<std::uint32_t, stream> streams;
    for (const chunk& each : file_->chunks) {
      if (each.header.thread == trace::appendix_thread) {
        read_appendix(each.events);
      } else {
        streams[each.header.thread].chunks.push_back(&each);
      }
    }
    if (streams.size() > max_threads) {
      throw trace_error(fmt::format("it has more than {} threads", max_threads));
    }

    using turn = std::pair<std::uint64_t, std::uint32_t>;
    std::priority_queue<turn, std::vector<turn>, std::greater<>> turns;
    for (auto& [thread, events] : streams) {
      events.time = events.chunks.front()->header.time;
      turns.emplace(events.time, thread);
    }
    while (!turns.empty()) {
      const std::uint32_t thread = turns.top().second;
      turns.pop();
      stream& events = streams[thread];
      if (read_until(events, turns.empty() ? UINT64_MAX : turns.top().first)) {
        turns.emplace(events.time, thread);
      }
    }
    // No later chunk showed which thread the damage struck.
    if (file_->damaged && gaps_ == 0) lose(1);
  }

 private:
  void read_appendix(std::string_view bytes) {
    trace::recent_ids recent;
    for (event next; (next = decode(bytes, recent)).index() != 0;) {
      if (is_one_of<trace::source_file, trace::program_exited, trace::recording_ended,
                    trace::scheduler_stuck>(next))
        (*take_)(next);
    }
  }

  // Returns whether the stream has more, at a time after `limit`.
  bool read_until(stream& events, std::uint64_t limit) {
    if (!events.index) events.index = threads_++;
    (*take_)(trace::thread_switched{*events.index});
    while (events.time <= limit) {
      if (events.told_time < events.time) {
        (*take_)(trace::tick{events.time - std::exchange(events.told_time, events.time)});
      }
      if (!events.bytes.empty()) {
        read_event(events);
      } else if (events.next_chunk < events.chunks.size()) {
        enter(events, *events.chunks[events.next_chunk++]);
      } else {
        return false;
      }
    }
    return true;
  }

  void enter(stream& events, const chunk& next) {
    if (next.header.sequence != events.expected_sequence) {
      lose(next.header.sequence - events.expected_sequence);
    }
    events.expected_sequence = next.header.sequence + 1;
    events.bytes = next.events;
    events.recent = {};
    events.time = std::max(events.time, next.header.time);
  }

  void read_event(stream& events) {
    const event next = decode(events.bytes, events.recent);
    if (const auto* tick = std::get_if<trace::tick>(&next)) {
      events.time += std::min(tick->elapsed, UINT64_MAX - events.time);
    } else if (!is_one_of<std::monostate, trace::gap, trace::thread_switched>(next)) {
      (*take_)(next);
    } else {
      events.bytes = {};
      const bool is_the_cut =
          file_->cut && events.chunks[events.next_chunk - 1] == &file_->chunks.back();
      if (!is_the_cut) lose(1);
    }
  }

  void lose(std::uint32_t chunks) {
    if (++gaps_ > max_gaps) {
      throw trace_error(fmt::format("it is damaged in more than {} places", max_gaps));
    }
    (*take_)(trace::gap{chunks});
  }

  const chunked_file* file_;
  const std::function<void(const event&)>* take_;
  std::uint64_t threads_ = 0;
  std::size_t gaps_ = 0;
};

}  // namespace

void merge_events(const chunked_file& file, const std::function<void(const event&)>& take) {
  merger(file, take).run();
}

}  // namespace orrery::replay
