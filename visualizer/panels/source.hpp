// The program's source, with the present line lit and waiting tasks pinned beside their lines.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "panels/syntax.hpp"
#include "session.hpp"
#include "ui/widgets.hpp"

namespace orrery::visualizer {

colour colour_of(const theme& colours, token kind);

class source_panel {
 public:
  void draw(canvas& ui, session& shown, rect box);
  void show_next_file(const session& shown);

  // What it takes to show the lines unfolded, if they are no longer than a lesson's.
  float width_wanted(canvas& ui, const session& shown);

 private:
  // A long line is folded into several rows.
  struct row {
    std::size_t line = 0;  // from 0
    std::size_t begin = 0;
    std::size_t end = 0;
    float indent = 0;
  };
  using tasks = std::vector<const replay::task*>;

  void follow(const session& shown);
  void open(const session& shown, const std::string& path);
  void fold(canvas& ui, float room);
  void draw_row(canvas& ui, session& shown, const row& part, rect box, float gutter) const;
  void draw_places(canvas& ui, session& shown, rect box);

  std::string path_;
  std::vector<source_line> lines_;
  std::vector<row> rows_;
  std::size_t columns_ = 0;  // of the longest line in any file, once measured
  float folded_at_ = 0;
  std::uint64_t version_ = 0;
  selection followed_;
  step_number followed_step_ = never;
  std::size_t lit_ = 0;     // lines from 1, and 0 for none
  std::size_t wanted_ = 0;  // to scroll to
  std::map<std::size_t, tasks> pins_;
  scroller scroll_;
};

}  // namespace orrery::visualizer
