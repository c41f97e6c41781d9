// A lecture's notes as a text file that people type. docs/teaching.md describes it.
//
// A note finds its step by words from the story, so the file outlives a change of step numbers.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "replay/recording.hpp"

namespace orrery::teach {

struct script_entry {
  std::size_t line = 0;
  std::string anchor;      // a number, "start", "end", or words of a step's sentence
  bool is_before = false;  // it goes on the notable step before that one
  replay::note note;
};

struct script {
  std::string name;  // of its file, for messages
  std::string title;
  std::string program;  // these two say how `orrery lecture make` is to record it
  std::string seed;
  std::vector<script_entry> entries;
};

// All three throw std::runtime_error, which gives the file, the line and the way out.
script read_script(const std::string& path);
script parse_script(std::string_view text, const std::string& name);
replay::lecture place_notes(const script& typed, const replay::recording& run);

// The run's notes, as a script that gives the same notes again.
std::string script_of(const replay::recording& run);

}  // namespace orrery::teach
