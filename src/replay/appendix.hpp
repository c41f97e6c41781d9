// Adds to a finished trace what only the tool that ran the program knows, and a teacher's notes.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "orrery/trace/events.hpp"
#include "replay/chunks.hpp"
#include "replay/lecture.hpp"

namespace orrery::replay {

// `sources` maps a path from recording::source_paths() to the file's text. A file larger than
// trace::max_source_size is left out, as is a lesson larger than trace::max_lesson_size. Throws
// trace_error, and leaves the recorded events as they were.
void append_to_trace(const std::string& path, const std::map<std::string, std::string>& sources,
                     trace::program_exited exit, std::string_view lesson = {});

// Empty if the trace carries none.
std::string read_lesson(const chunked_file& file);

// Notes on steps after the last are kept, but the lecture's `trouble` then says so.
lecture read_lecture(const chunked_file& file, step_number last_step);

// The same trace with these notes in place of its own. Every other byte stays as it is, damaged or
// not. Throws trace_error if the notes pass a limit, or `bytes` are not a trace.
std::string with_lecture(std::string_view bytes, const lecture& notes, const std::string& name);

std::uint64_t fingerprint_of(std::string_view bytes);

}  // namespace orrery::replay
