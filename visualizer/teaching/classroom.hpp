// All that the window does for a student or a teacher: the side panel, the note editor, the keys of
// a clicker, and whether it is presenting.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "library.hpp"
#include "teaching/lectern.hpp"
#include "teaching/lesson_text.hpp"
#include "teaching/note_editor.hpp"
#include "teaching/predictor.hpp"
#include "teaching/scheduler_game.hpp"

namespace orrery::visualizer {

enum class side_page : std::uint8_t { none, lesson, notes, predict, scheduler };

class classroom {
 public:
  classroom(session& shown, std::optional<live_bar>& live);

  // Lets notes be written, and saved in this file.
  void keep_notes_in(library& traces, const std::string& path);

  // In place of session::settle().
  void settle(float seconds);

  [[nodiscard]] side_page side() const { return side_; }
  [[nodiscard]] bool offers(side_page which) const;

  // Does nothing with a page that is not on offer.
  void show(side_page which);
  void toggle(side_page which) { show(side_ == which ? side_page::none : which); }
  void show_next_page();

  // Opens the notes or the lesson, if the trace has either.
  void show_what_it_carries();

  // A clicker's press: shows an answer that is due, or else goes to the next note or question.
  // False if there is no such thing, and it is a plain step.
  bool click(bool backwards);

  // A number key answers a question that is open. False if the key is for someone else.
  bool answer(const key_press& pressed);

  void edit_note();
  [[nodiscard]] bool is_editing() const { return editor_ && !editor_->is_finished(); }
  void type(const key_press& pressed);
  void paste(std::string_view text);

  // False if a note would be lost, and the editor now says so.
  bool may_leave();

  // The panel that a slide shows: the note's, unless the teacher has turned to another.
  [[nodiscard]] std::string_view slide_panel() const;
  void show_next_panel();

  // For the window's title. Empty, or begins with a separator.
  [[nodiscard]] std::string summary() const;

  void draw_button(canvas& ui, rect& bar);
  void draw_side(canvas& ui, rect box);
  void draw_editor(canvas& ui);

  bool presenting = false;
  std::string only_panel;  // if set, the picture is of this panel alone
  lectern notes;

 private:
  struct open_question {
    const replay::question* asked = nullptr;
    attempt* tried = nullptr;
  };

  open_question question_on_show();
  void save(step_number step, const replay::note& written, bool as_copy);
  void draw_note_buttons(canvas& ui, rect row);

  session* shown_;
  std::optional<live_bar>* live_;
  library* traces_ = nullptr;
  saved_trace home_;
  std::string notice_;
  side_page side_ = side_page::none;
  lesson_text lesson_;
  predictor predictor_;
  scheduler_game game_;
  std::optional<note_editor> editor_;
  std::string_view turned_to_;
  std::optional<step_number> turned_at_;  // the note that was in force then
};

}  // namespace orrery::visualizer
