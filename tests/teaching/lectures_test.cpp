// The ready lectures and `orrery lecture`, and what the panels make of them.
#include <fmt/format.h>

#include "replay/playback.hpp"
#include "staff_room.hpp"
#include "support/text.hpp"
#include "teach/script.hpp"
#include "teach/trace_writer.hpp"
#include "visualizer/screen.hpp"

namespace orrery::testing {
namespace {

using visualizer::key;

// The same run, as it would be if the runtime told of one more thing at each turn.
replay::recording with_more_steps(const replay::recording& run) {
  teach::trace_writer out(run);
  replay::each_step(run, [&](const replay::state& /*before*/, const replay::event& step) {
    out.write(step);
    if (const auto* turn = std::get_if<trace::task_resumed>(&step))
      out.write(trace::operation_armed{{}, {}, static_cast<trace::number>(turn->task)});
  });
  return replay::recording::from_bytes(out.finish(), "longer");
}

std::vector<std::string> noted_sentences(const replay::recording& run,
                                         const replay::lecture& notes) {
  std::vector<std::string> sentences;
  replay::cursor reader(run);
  for (const auto& [step, each] : notes.notes) {
    reader.seek(step);
    sentences.push_back(reader.sentence());
  }
  return sentences;
}

void press_control(screen& window, char32_t letter) {
  window.whole().press({key::character, letter, false, true});
  window.draw();
}

}  // namespace

std::filesystem::path foreign_lecture() {
  auto trace = staff_room() / "alone/talk.orr";
  if (std::filesystem::exists(trace)) return trace;
  const auto sources = staff_room() / "à faire";
  write_file(sources / "lesson.cpp",
             "\xEF\xBB\xBF#include <orrery/orrery.hpp>\r\n"
             "orrery::task<> nap() {\r\n\tco_await orrery::yield();\t// 休息\r\n}\r\n"
             "orrery::task<> all() {\r\n"
             "\tco_await orrery::when_all(nap().named(\"厨师\"), nap().named(\"повар\"),\r\n"
             "\t\tnap().named(\"crêpière\"));\r\n}\r\n"
             "int main() { orrery::run(all(), {.clock = orrery::clock::simulated}); }\r\n");
  write_file(
      sources / "README.md",
      "# Naps\r\n\r\n```story\r\n6  0.000 s  all runs.\r\n```\r\n\r\nSee step 7, then.\r\n\r\n"
      "```story\r\n8  0.000 s  It rains.\r\n```\r\n\r\nBut step 9 is elsewhere.\r\n");
  write_file(
      sources / "lesson.txt",
      "at: 厨师 runs\nnote: 谁先运行\nspeaker: SECRET\nquestion: Кто следующий?\n"
      "* повар\n- crêpière\nwhy: Déjà prêt\n\nat: повар runs\nshow: source\nnote: 100% ##done\n");
  teacher_gets({"lecture", "make", sources / "lesson.txt", "-o", sources / "talk.orr"});
  write_file(trace, read_file(sources / "talk.orr"));
  std::filesystem::remove_all(sources);
  return trace;
}

TEST_CASE("each ready lecture has five questions, and its notes outlive a change of step numbers") {
  const std::string name = GENERATE("quorum", "deadlock", "drains");
  const auto run = replay::recording::open(ready_lecture(name));
  CHECK(std::ranges::count_if(run.lecture().notes, [](const auto& each) {
          return each.second.asks.answer && !each.second.asks.why.empty();
        }) >= 5);
  const auto longer = with_more_steps(run);
  const auto moved = teach::place_notes(
      teach::read_script(source_folder() / "tutorials/lectures" / (name + ".txt")), longer);
  CHECK(moved.notes.rbegin()->first > run.lecture().notes.rbegin()->first + 5);
  CHECK(noted_sentences(longer, moved) == noted_sentences(run, run.lecture()));
}

TEST_CASE(
    "every slide of the ready lectures is in large type, with nothing cut off or overlapping") {
  const std::string name = GENERATE("quorum", "deadlock", "drains");
  screen window(ready_lecture(name));
  window.type(U"P");
  for (const visualizer::point size : {visualizer::point{1280, 720}, {1024, 768}}) {
    window.resize(size);
    for (const auto& [step, note] : window.shown().run().lecture().notes) {
      CAPTURE(name, size.x, step);
      window.go_to(step);
      for (const std::string& choice : note.asks.choices)
        CHECK(window.shows(choice.substr(0, choice.find(' '))));
      CHECK(window.faults().empty());
      CHECK(window.smallest_text() >= 23.5F);  // which is drawn at 24
      CHECK_FALSE(window.shows("SPEAKER"));
      if (note.asks.prompt.empty()) continue;
      CHECK_FALSE(window.shows("THE ANSWER"));
      window.press(key::page_down);
      CHECK(window.shows("THE ANSWER IS"));
      CHECK(window.faults().empty());
      window.press(key::page_up);
    }
  }
}

TEST_CASE("a lecture presents alone, in Chinese, Russian and accented Latin, at any scale") {
  screen window(foreign_lecture());
  window.press(key::page_down);
  CHECK(window.shows("SECRET"));
  window.type(U"P");
  CHECK_FALSE(window.shows("SECRET"));
  for (const char* text : {"厨师 runs", "谁先运行", "Кто следующий?", "crêpière"})
    CHECK(window.shows(text));
  const ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  for (const char16_t letter : std::u16string_view(u"厨谁Кê")) {
    for (const ImFont* font : atlas.Fonts) CHECK(font->FindGlyphNoFallback(letter) != nullptr);
  }
  window.type(U"2");
  CHECK(window.shows("NOT QUITE"));
  CHECK(window.shows("Déjà prêt"));
  window.press(key::page_down);
  CHECK(window.shows("100% ##done"));
  CHECK(window.shows("// 休息"));
  for (const char* stray : {"\\t", "\\r", "\\ufeff"}) CHECK_FALSE(window.shows(stray));

  // At 200% the letters are made anew at twice the size, and not stretched.
  window.type(U"P");
  const float plain = atlas.Fonts[0]->FontSize;
  visualizer::frame_input doubled;
  doubled.pixels = {2560, 1440};
  window.whole().build_frame(doubled, 2, [] { ImGui::GetIO().Fonts->Build(); });
  CHECK(atlas.Fonts[0]->FontSize == 2 * plain);
}

TEST_CASE("a lesson's steps are links, except where it speaks of another run") {
  screen window(foreign_lecture());
  window.click("Lesson");
  window.click("step 7");
  CHECK(window.shown().step() == 7);
  window.click("all runs.");
  CHECK(window.shown().step() == 6);
  CHECK(window.shows("another run"));
  window.click("But step 9 is elsewhere.");
  CHECK(window.shown().step() == 6);
  CHECK(window.faults().empty());
}

TEST_CASE("a note that can't be saved stays in the editor, and can go into a copy") {
  const temporary_folder folder;
  const auto file = write_file(folder / "talk.orr", read_file(ready_lecture("quorum")));
  screen window(file);
  window.go_to(3);
  window.type(U"N你好x");
  window.press(key::backspace);
  write_file(file, read_file(ready_lecture("deadlock")));
  press_control(window, 's');
  CHECK(window.shows("has changed since it was opened"));
  CHECK(read_file(file) == read_file(ready_lecture("deadlock")));

  window.whole().offer(ready_lecture("drains"));
  window.draw();
  CHECK(window.shows("This note is not saved"));
  window.click("save a copy");
  const auto copy = replay::recording::open(folder / "talk-2.orr");
  const auto original = replay::recording::open(ready_lecture("quorum"));
  CHECK(copy.lecture().notes.at(3).text == "你好");
  CHECK(copy.lecture().notes.size() == original.lecture().notes.size() + 1);
  CHECK(copy.last_step() == original.last_step());
  CHECK(copy.sources() == original.sources());

  window.type(U"N");
  press_control(window, 'd');
  press_control(window, 'd');
  CHECK(replay::recording::open(folder / "talk-2.orr").lecture().notes == original.lecture().notes);
}

TEST_CASE("the commands copy, cut and hand out a lecture, and none overwrites notes unasked") {
  const std::string talk = foreign_lecture();
  teacher_gets({"lecture", "copy", talk, "-o", "class.orr"});
  const std::string copy = read_file(staff_room() / "class.orr");
  for (const char* secret : {"SECRET", "Déjà"}) CHECK(copy.find(secret) == std::string::npos);
  CHECK_THAT(teacher_gets({"info", "class.orr"}), has("with no speaker notes"));
  CHECK_THAT(teacher_gets({"lecture", "notes", "class.orr"}), has("- повар\n- crêpière"));

  write_file(staff_room() / "one.txt", "at: 2\nnote: mine\n");
  using words = std::vector<std::string>;
  for (const words& careless : {words{"record", "-o", "class.orr", "--", "true"},
                                {"run", "00", "-o", "class.orr"},
                                {"lecture", "make", "quorum", "-o", "class.orr"},
                                {"lecture", "cut", talk, "-o", "class.orr"},
                                {"lecture", "import", "class.orr", "one.txt"}}) {
    CHECK_THAT(teacher_runs(careless).errors, has("--force"));
  }
  CHECK(read_file(staff_room() / "class.orr") == copy);
  CHECK_THAT(teacher_runs({"lecture", "copy", talk, "-o", talk, "--force"}).errors, has("itself"));
  teacher_gets({"lecture", "import", "class.orr", "one.txt", "--force"});
  teacher_gets({"lecture", "cut", "class.orr", "--from", "2", "--to", "6", "-o", "part.orr"});
  CHECK_THAT(teacher_gets({"lecture", "notes", "part.orr"}), has("note: mine"));

  teacher_gets({"lecture", "handout", talk, "-o", "hand out"});
  const std::string page = read_file(staff_room() / "hand out/handout.md");
  CHECK_THAT(page, has("Кто следующий?") && !has("SECRET") && !has("Déjà"));
  const auto run = replay::recording::open(talk);
  for (const auto& [step, note] : run.lecture().notes) {
    const std::string picture = fmt::format("step-{}.png", step);
    CHECK_THAT(page, has(fmt::format("({})", picture)));
    CHECK(read_file(staff_room() / "hand out" / picture).starts_with("\x89PNG"));
  }
  CHECK_THAT(teacher_runs({"lecture", "handout", talk, "-o", "hand out"}).errors, has("in use"));
}

}  // namespace orrery::testing
