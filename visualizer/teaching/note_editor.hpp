// The dialog in which a teacher writes what goes on one step.
//
// It closes only once the trace on disk has the note, or the teacher has twice said to drop it. So
// the only edits that are ever unsaved are the ones on the screen.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "session.hpp"
#include "ui/text_area.hpp"

namespace orrery::visualizer {

class note_editor {
 public:
  // Keeps the note: in the trace, or else in a new copy of it. Throws std::runtime_error.
  using saver = std::function<void(step_number step, const replay::note& written, bool as_copy)>;

  note_editor(const session& shown, saver save);

  [[nodiscard]] bool is_finished() const { return is_finished_; }

  // The first time that this would lose an edit, it warns instead, and gives false.
  bool may_close();

  void press(const key_press& pressed);
  void paste(std::string_view text);
  void draw(canvas& ui);

  // "editing", "not saved" or "can't save".
  [[nodiscard]] std::string_view summary() const;

 private:
  enum class warning : std::uint8_t { none, unsaved, deleting, faulty, failed };

  [[nodiscard]] std::vector<std::string> contents() const;
  void warn(warning kind, std::string text);
  void save(bool as_copy);
  void keep(const replay::note& written, bool as_copy);
  void remove();
  void draw_field(canvas& ui, rect box, std::size_t which);
  void draw_panels(canvas& ui, rect row);
  void draw_buttons(canvas& ui, rect row);

  step_number step_;
  std::string sentence_;
  bool is_new_;
  saver save_;
  std::vector<text_area> fields_;
  std::string panel_;
  std::vector<std::string> opened_with_;
  std::size_t focus_;
  warning warning_ = warning::none;
  std::string warning_text_;
  bool offers_copy_ = false;
  bool is_finished_ = false;
};

}  // namespace orrery::visualizer
