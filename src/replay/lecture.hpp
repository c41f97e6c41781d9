// What a teacher adds to a trace: notes, bookmarks, chapters and questions, each on a step.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "replay/state.hpp"

namespace orrery::replay {

inline constexpr std::size_t most_notes = 10'000;
inline constexpr std::size_t most_choices = 6;
inline constexpr std::size_t longest_label = 400;  // in bytes: a title, chapter, bookmark or choice

// The panels that a note can ask to be shown with. The first is the default.
inline constexpr std::array<std::string_view, 8> note_panels{
    "stage", "objects", "source", "timeline", "slots", "drains", "story", "output"};

struct question {
  std::string prompt;                 // empty where there is no question
  std::vector<std::string> choices;   // none for an open one
  std::optional<std::size_t> answer;  // among the choices
  std::string why;

  [[nodiscard]] bool has_answer() const { return answer || !why.empty(); }
  bool operator==(const question&) const = default;
};

// Any part may be empty. In a text, each line is a paragraph.
struct note {
  std::string chapter;  // the name of the one that begins here
  std::string bookmark;
  std::string panel;
  std::string text;     // for the class
  std::string speaker;  // for the teacher alone
  question asks;

  bool operator==(const note&) const = default;
};

struct lecture {
  std::string title;
  std::map<step_number, note> notes;

  // Of one that was read from a trace.
  std::string trouble;         // a sentence on what can't be shown
  bool is_unreadable = false;  // so writing these notes back would lose the real ones

  [[nodiscard]] bool empty() const { return title.empty() && notes.empty(); }
  [[nodiscard]] const note* at(step_number step) const;

  // The name of the chapter that this step is in, or nothing.
  [[nodiscard]] std::string_view chapter_at(step_number step) const;
};

// Which limit the note passes, or what in it makes no sense. Empty if it is sound.
std::string fault_of(const note& checked);

// With no speaker notes and no answers.
lecture for_students(lecture full);

// Lines may end in LF, CRLF or CR, and a byte order mark is dropped.
std::vector<std::string_view> lines_of(std::string_view text);

std::string_view without_outer_spaces(std::string_view text);

// Takes "* right" or "- wrong", or a bare choice. Returns what is wrong with it, if anything is.
std::string add_choice(question& asked, std::string_view line);

// A line for each, as add_choice() takes them.
std::string typed_choices(const question& asked);

}  // namespace orrery::replay
