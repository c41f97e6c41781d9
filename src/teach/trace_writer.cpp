#include "teach/trace_writer.hpp"

#include <algorithm>
#include <type_traits>
#include <utility>

#include "orrery/trace/wire.hpp"
#include "replay/handle.hpp"

namespace orrery::teach {

trace_writer::trace_writer(const replay::recording& run)
    : run_(&run), file_(trace::wire::bytes_of(trace::file_header{})) {}

// A reader orders threads by time alone, so each switch takes a nanosecond.
void trace_writer::switch_to(replay::thread_index thread) {
  if (std::exchange(thread_, thread) != thread) ++time_;
}

void trace_writer::advance_to(std::uint64_t nanoseconds) {
  time_ = std::max(time_, nanoseconds);
}

void trace_writer::write(const replay::event& next) {
  replay::each_field_of(next, [this](trace::text /*name*/, trace::text /*type*/, auto field) {
    using type = decltype(field);
    if constexpr (std::is_same_v<type, replay::site_id> || std::is_same_v<type, replay::label_id>)
      this->define(field);
  });
  put(next);
}

void trace_writer::define(replay::site_id site) {
  const replay::site* known = run_->find(site);
  if (known == nullptr || !sites_.insert(site).second) return;
  paths_.insert(known->file);
  put(trace::site_defined{site, known->file, known->line, known->function});
}

void trace_writer::define(replay::label_id label) {
  if (labels_.insert(label).second) put(trace::label_defined{label, run_->label(label)});
}

void trace_writer::put(const replay::event& next) {
  constexpr std::size_t chunk_size = std::size_t{64} << 10U;
  const auto [place, is_new] = streams_.try_emplace(thread_);
  stream& out = place->second;
  if (is_new) {
    out.header.thread = thread_;
    out.header.time = out.time = time_;
  }
  if (out.events.size() > chunk_size) close_chunk(out);
  if (out.time < time_) {
    trace::append_encoded(trace::tick{time_ - std::exchange(out.time, time_)}, out.events,
                          out.recent);
  }
  replay::append_event(next, out.events, out.recent);
}

void trace_writer::close_chunk(stream& full) {
  trace::append_chunk(file_, full.header, std::exchange(full.events, {}));
  full.recent = {};
  full.header.time = full.time;
  ++full.header.sequence;
}

void trace_writer::lose_chunks(std::uint64_t count) {
  put(trace::tick{});  // brings the thread up to the time of the gap
  stream& out = streams_[thread_];
  close_chunk(out);
  out.header.sequence += static_cast<std::uint32_t>(std::max<std::uint64_t>(count, 1));
}

void trace_writer::append(const replay::event& of_no_thread) {
  std::string bytes;
  trace::recent_ids recent;
  replay::append_event(of_no_thread, bytes, recent);
  trace::append_chunk(file_, {.thread = trace::appendix_thread}, bytes);
}

std::string trace_writer::finish() {
  for (auto& [thread, out] : streams_) close_chunk(out);
  for (const auto& [path, text] : run_->sources()) {
    if (paths_.contains(path)) append(trace::source_file{path, text});
  }
  return std::move(file_);
}

}  // namespace orrery::teach
