#include "actions.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "app.hpp"

namespace orrery::visualizer {
namespace {

// Most actions have two keys, such as back and forward. Each is told which of them was pressed.
struct action {
  std::vector<std::string_view> caps;  // the keys, as the list shows them
  std::string_view meaning;
  std::vector<key_press> keys;
  void (*on_trace)(workspace&, int which) = nullptr;
  void (*on_app)(app&, int which) = nullptr;
};

struct section {
  std::string_view heading;
  std::vector<action> actions;
};

constexpr key_press typed(char32_t character) {
  return {key::character, character, false, false};
}
constexpr key_press control(char32_t character) {
  return {key::character, character, false, true};
}
constexpr key_press shift(key code) {
  return {code, 0, true, false};
}

// clang-format off
section moving() {
  return {"MOVE", {
    {{"←", "→"}, "Step back, step",
     {{key::left}, {key::right}},
     [](workspace& w, int k) { k == 0 ? w.shown.step_back(false) : w.step_forward(false); }},
    {{"Shift ←", "Shift →"}, "The same, by every event",
     {shift(key::left), shift(key::right)},
     [](workspace& w, int k) { k == 0 ? w.shown.step_back(true) : w.step_forward(true); }},
    {{"Home", "End"}, "To the start, to the end", {{key::home}, {key::end}},
     [](workspace& w, int k) { w.shown.go_to(k == 0 ? 0 : never); }},
    {{"Space"}, "Play or pause", {typed(' ')},
     [](workspace& w, int) { w.shown.toggle_play(); }},
    {{",", "."}, "Slower, faster", {typed(','), typed('.')},
     [](workspace& w, int k) { w.shown.change_speed(k == 1); }},
    {{"[", "]"}, "Previous, next drain", {typed('['), typed(']')},
     [](workspace& w, int k) { w.drains.go_to_next(w.shown, k == 0); }},
    {{"{", "}"}, "Previous, next finding", {typed('{'), typed('}')},
     [](workspace& w, int k) { findings_tab::go_to_next(w.shown, k == 0); }},
    {{"/"}, "Search, go to a step, or filter Tasks", {typed('/'), control('f')},
     [](workspace& w, int k) {
       w.room.presenting = false;
       k == 0 && w.open_tab == tab::tasks ? w.tasks.filter.open() : w.search.open();
     }}}};
}

section selecting() {
  return {"SELECT", {
    {{"↑", "↓"}, "Previous, next task", {{key::up}, {key::down}},
     [](workspace& w, int k) { w.shown.select_next_task(k == 0); }},
    {{"Shift ↑", "Shift ↓"}, "Previous, next scope or object",
     {shift(key::up), shift(key::down)},
     [](workspace& w, int k) { w.shown.select_next_object(k == 0); }},
    {{"p", "n"}, "The task's previous, next change", {typed('p'), typed('n')},
     [](workspace& w, int k) { w.shown.go_to_next_change(k == 0); }},
    {{"w"}, "Go to who woke it", {typed('w')},
     [](workspace& w, int) { w.shown.go_to_waker(); }},
    {{"c"}, "Go to who cancelled it", {typed('c')},
     [](workspace& w, int) { w.shown.go_to_stop_request(); }},
    {{"g"}, "Unfold or fold its group", {typed('g')},
     [](workspace& w, int) { w.toggle_crowd(); }},
    {{"Esc"}, "Select nothing, or stop presenting", {{key::escape}},
     [](workspace& w, int) {
       if (w.shown.selected() == selection{}) w.room.presenting = false;
       w.shown.select(task_id::none);
     }}}};
}

section tabs() {
  return {"TABS", {
    {{"1", "…", "6"}, "Each tab, from the left",
     {typed('1'), typed('2'), typed('3'), typed('4'), typed('5'), typed('6')},
     [](workspace& w, int k) { w.open_tab = static_cast<tab>(k); }},
    {{"m"}, "Enlarge or shrink the tab", {typed('m')},
     [](workspace& w, int) { w.tabs_fill_window = !w.tabs_fill_window; }},
    {{"-", "+"}, "Zoom out, in", {typed('-'), typed('+'), typed('=')},
     [](workspace& w, int k) { w.ruler.zoom(k == 0 ? 0.5 : 2, w.shown.step()); }},
    {{"0"}, "Show the whole run", {typed('0')},
     [](workspace& w, int) { w.ruler.show_all(); }},
    {{"h", "l"}, "Pan left, right", {typed('h'), typed('l')},
     [](workspace& w, int k) { w.ruler.pan(k == 0 ? -0.25 : 0.25); }},
    {{"t"}, "By steps or by time", {typed('t')},
     [](workspace& w, int) { w.ruler.toggle_time(); }},
    {{"e"}, "Every event in the story", {typed('e')},
     [](workspace& w, int) { w.story.toggle_small_print(); }},
    {{"o", "O"}, "Sort Tasks by the next column, reverse", {typed('o'), typed('O')},
     [](workspace& w, int k) {
       k == 0 ? w.tasks.sort_by_next_column() : w.tasks.reverse_order();
     }}}};
}

section window() {
  return {"WINDOW", {
    {{"k", "j"}, "Scroll up, down", {typed('k'), typed('j')},
     [](workspace& w, int k) { w.scroll_focused_panel(k == 0 ? -1 : 1); }},
    {{"Tab"}, "Choose the panel to scroll", {{key::tab}, shift(key::tab)},
     [](workspace& w, int k) { w.focus_next_panel(k == 1); }},
    {{"f"}, "Next source file", {typed('f')},
     [](workspace& w, int) { w.source.show_next_file(w.shown); }},
    {{"d"}, "Light or dark", {typed('d')}, nullptr,
     [](app& a, int) { a.dark = !a.dark; }},
    {{"Ctrl -", "Ctrl +"}, "Smaller, larger text",
     {control('-'), control('+'), control('=')}, nullptr,
     [](app& a, int k) { a.change_zoom(k == 0 ? -1 : 1); }},
    {{"Ctrl O"}, "Lessons and recent traces", {control('o')}, nullptr,
     [](app& a, int) { a.show_start_screen(); }},
    {{"Ctrl Q"}, "Quit", {control('q')}, nullptr,
     [](app& a, int) { a.quitting = true; }},
    {{"?"}, "This list", {typed('?')}, nullptr,
     [](app& a, int) { a.showing_keys = true; }}}};
}

section teaching() {
  return {"LEARN AND TEACH", {
    {{"PgUp", "PgDn"}, "Previous, next note or answer", {{key::page_up}, {key::page_down}},
     [](workspace& w, int k) {
       if (!w.room.click(k == 0)) k == 0 ? w.shown.step_back(false) : w.step_forward(false);
     }},
    {{"<", ">"}, "The same, by chapter or bookmark", {typed('<'), typed('>')},
     [](workspace& w, int k) { go_to_note(w.shown, k == 0, true); }},
    {{"L"}, "Side panel: lesson, notes and so on", {typed('L')},
     [](workspace& w, int) { w.room.show_next_page(); }},
    {{"G"}, "Predict: guess what comes next", {typed('G')},
     [](workspace& w, int) { w.room.toggle(side_page::predict); }},
    {{"S"}, "Be the scheduler of a live process", {typed('S')},
     [](workspace& w, int) { w.room.toggle(side_page::scheduler); }},
    {{"N"}, "Write a note on this step", {typed('N')},
     [](workspace& w, int) { w.room.edit_note(); }},
    {{"P"}, "Present, or stop", {typed('P')},
     [](workspace& w, int) { w.room.presenting = !w.room.presenting; }},
    {{"v"}, "Present the next panel", {typed('v')},
     [](workspace& w, int) { w.room.show_next_panel(); }}}};
}

template <void (live_bar::*Order)(session&)>
void if_live(workspace& w, int /*which*/) {
  if (w.live) (*w.live.*Order)(w.shown);
}

section live() {
  return {"LIVE PROCESS", {
    {{"r"}, "Pause or resume it", {typed('r')}, if_live<&live_bar::pause_or_resume>},
    {{"s"}, "One turn", {typed('s')}, if_live<&live_bar::take_turn>},
    {{"u"}, "Run to the selected task", {typed('u')}, if_live<&live_bar::run_to_selected>},
    {{"b"}, "Break on the selected task", {typed('b')},
     if_live<&live_bar::toggle_task_breakpoint>},
    {{"B"}, "Break at its line", {typed('B')}, if_live<&live_bar::toggle_line_breakpoint>},
    {{"C", "X", "F"}, "At a cancellation, exception, full set",
     {typed('C'), typed('X'), typed('F')},
     [](workspace& w, int k) {
       constexpr std::array kinds{&breakpoints::at_cancellation, &breakpoints::at_exception,
                                  &breakpoints::at_full_set};
       if (w.live) w.live->toggle_breakpoint(w.shown, kinds[static_cast<std::size_t>(k)]);
     }},
    {{"Ctrl S"}, "Save what is on show", {control('s')},
     [](workspace& w, int) { if (w.live) w.live->save(); }}}};
}
// clang-format on

const std::vector<section>& sections() {
  static const std::vector<section> all{moving(), selecting(), tabs(),
                                        window(), teaching(),  live()};
  return all;
}

}  // namespace

bool perform(app& whole, const key_press& pressed) {
  for (const section& group : sections()) {
    for (const action& each : group.actions) {
      const auto found = std::find(each.keys.begin(), each.keys.end(), pressed);
      if (found == each.keys.end()) continue;
      const auto which = static_cast<int>(found - each.keys.begin());
      if (each.on_app == nullptr && whole.work() == nullptr) return false;
      each.on_app != nullptr ? each.on_app(whole, which) : each.on_trace(*whole.work(), which);
      return true;
    }
  }
  return false;
}

void draw_keys(canvas& ui, bool is_live) {
  constexpr float row_height = 24;
  // The last section is for a live process.
  const std::size_t count = sections().size() - (is_live ? 0 : 1);
  rect inside = dialog(ui, {1260, 560}, "Keys");
  const float width = inside.w / 3;
  std::array columns{inside.cut_left(width), inside.cut_left(width), inside};
  for (std::size_t index = 0; index < count; ++index) {
    rect& column = columns[index / 2];
    ui.text(column.cut_top(row_height), sections()[index].heading, face::small_strong,
            ui.colours.muted);
    for (const action& each : sections()[index].actions) {
      rect row = column.cut_top(row_height);
      rect keys = row.cut_left(index < 4 ? 140 : 112);
      for (const std::string_view cap : each.caps) chip_left(ui, keys, cap, tone::accent);
      ui.text(row, each.meaning, face::body, ui.colours.text);
    }
    column.cut_top(10);
  }
}

}  // namespace orrery::visualizer
