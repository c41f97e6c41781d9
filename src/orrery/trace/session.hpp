// What the threads of one recording share, and how the listener gets at one.
#pragma once

#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "orrery/trace/control.hpp"
#include "orrery/trace/recorder.hpp"
#include "orrery/trace/tap.hpp"
#include "orrery/trace/trace_file.hpp"

namespace orrery::trace {

struct session {
  // These are set before any other thread sees the session.
  std::optional<trace_file> file;  // without one, chunks are in memory and only the tap reads them
  std::string flight_path;         // where a flight recorder writes
  recorder_options options;
  bool is_for_viewers = false;  // it is nobody's recorder, and gives way to one
  std::uint32_t number = 0;
  pid_t process = ::getpid();
  control::time_point began = control::now();

  trace::tap tap;
  std::atomic<bool> has_ended{false};
  std::atomic<std::uint32_t> threads{0};
  std::atomic<std::uint32_t> definitions{0};
  std::atomic<std::uint64_t> latest_handover{0};

  // Adding one asks every thread for a fresh chunk, and so every scheduler for a snapshot.
  std::atomic<std::uint64_t> fresh_starts{0};
};

// The recording that is going on, or else a new one in memory.
std::shared_ptr<session> recording_for_viewers();

void end_recording(session& ended) noexcept;

// Installs the handlers that keep a forked child out of its parent's recording.
void prepare_recordings_for_forks();

}  // namespace orrery::trace
