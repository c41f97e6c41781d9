// Turns events that are in one order back into each thread's chunks.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "orrery/trace/file_format.hpp"
#include "replay/recording.hpp"

namespace orrery::teach {

class trace_writer {
 public:
  // Sites and labels are defined as `run` has them, when an event first names them.
  explicit trace_writer(const replay::recording& run);

  // The events that follow are this thread's, and come after all that have been written.
  void switch_to(replay::thread_index thread);
  void advance_to(std::uint64_t nanoseconds);
  void write(const replay::event& next);
  void lose_chunks(std::uint64_t count);

  void append(const replay::event& of_no_thread);

  // Adds the text of the source files that the written events name.
  std::string finish();

 private:
  struct stream {
    trace::chunk_header header;
    std::string events;
    trace::recent_ids recent;
    std::uint64_t time = 0;
  };

  void put(const replay::event& next);
  void close_chunk(stream& full);
  void define(replay::site_id site);
  void define(replay::label_id label);

  const replay::recording* run_;
  std::string file_;
  std::map<replay::thread_index, stream> streams_;
  replay::thread_index thread_ = 0;
  std::uint64_t time_ = 0;
  std::set<replay::site_id> sites_;
  std::set<replay::label_id> labels_;
  std::set<std::string> paths_;
};

}  // namespace orrery::teach
