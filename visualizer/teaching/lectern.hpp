// A trace's notes as the window goes through them: the one in force, its question, and the outline.
#pragma once

#include <map>
#include <optional>

#include "teaching/quiz.hpp"

namespace orrery::visualizer {

// The last noted step at or before the one on show. A note stays up while the teacher steps on.
std::optional<step_number> note_in_force(const session& shown);

// False if there is none in that direction. A landmark is a chapter or a bookmark.
bool go_to_note(session& shown, bool backwards, bool landmarks_only);

class lectern {
 public:
  attempt& attempt_at(step_number step) { return attempts_[step]; }
  [[nodiscard]] attempt attempt_so_far(step_number step) const;
  void forget(step_number step) { attempts_.erase(step); }

  // The note in force, as the class sees it.
  void fill_slide(page& sheet);

  // That note with its speaker's note, over a list of all of them.
  void draw(canvas& ui, session& shown, rect box);

 private:
  void fill(page& sheet, bool is_slide);
  void draw_outline(canvas& ui, session& shown, rect box);

  std::map<step_number, attempt> attempts_;
  std::optional<step_number> drawn_;
  scroller note_scroll_;
  scroller outline_scroll_;
};

}  // namespace orrery::visualizer
