// Notes: as people type them, as a trace stores them, and as they are saved.
#include <sys/resource.h>

#include <csignal>

#include "replay/appendix.hpp"
#include "replay/prediction.hpp"
#include "replay/traces.hpp"
#include "support/text.hpp"
#include "teach/handout.hpp"
#include "teach/script.hpp"
#include "teach/store.hpp"

namespace orrery::testing {
namespace {

task<> eat(channel<int>& plate) {
  co_await plate.receive();
  co_await sleep_for(60s);
}

task<> serve(scope& kitchen, channel<int>& plate) {
  kitchen.spawn(eat(plate));
  co_await sleep_for(1s);
  co_await plate.send(1);
  co_await sleep_for(1s);
  kitchen.request_stop();
}

void have_dinner() {
  channel<int> plate("plate", 1);
  simulate(with_scope("kitchen", [&](scope& kitchen) { return serve(kitchen, plate); }));
}

const std::string& dinner_bytes() {
  static const std::string bytes = bytes_of(have_dinner);
  return bytes;
}

replay::recording read_bytes(const std::string& bytes) {
  return replay::recording::from_bytes(bytes, "t.orr");
}

constexpr std::string_view dinner_script = R"(# a comment
title: Ужин 晚餐

at: eat pauses ... channel “plate”
chapter: Hungry
Note: One line,
  and its end.

  A second <b>paragraph</b>.
speaker: SECRET
question: Who feeds it?
* serve
- nobody
why: BECAUSE

before: asks scope "kitchen" to stop
bookmark: last orders
show: Drains
)";

replay::lecture notes_from(std::string_view text) {
  return teach::place_notes(teach::parse_script(text, "n.txt"), read_bytes(dinner_bytes()));
}

std::string dinner_lecture() {
  return replay::with_lecture(dinner_bytes(), notes_from(dinner_script), "t.orr");
}

}  // namespace

TEST_CASE("typed notes find their steps by the story's words, and come back out of the trace") {
  const auto run = read_bytes(dinner_lecture());
  CHECK(run.complete());
  CHECK(run.log() == read_bytes(dinner_bytes()).log());
  CHECK(run.lecture().title == "Ужин 晚餐");
  REQUIRE(run.lecture().notes.size() == 2);
  const auto& [step, first] = *run.lecture().notes.begin();
  replay::cursor reader(run);
  reader.seek(step);
  CHECK_THAT(reader.sentence(), has("eat pauses"));
  CHECK(first.text == "One line, and its end.\nA second <b>paragraph</b>.");
  CHECK(first.asks == replay::question{"Who feeds it?", {"serve", "nobody"}, 0, "BECAUSE"});
  const auto& [later, second] = *run.lecture().notes.rbegin();
  reader.seek(run.next_notable(later));
  CHECK_THAT(reader.sentence(), has("asks scope"));
  CHECK(second.panel == "drains");

  CHECK(notes_from(teach::script_of(run)).notes == run.lecture().notes);
  std::string from_windows = "\xEF\xBB\xBF";
  for (const char each : dinner_script)
    from_windows += each == '\n' ? " \r\n" : std::string(1, each);
  CHECK(notes_from(from_windows).notes == run.lecture().notes);
  CHECK(replay::with_lecture(dinner_lecture(), {}, "t.orr") == dinner_bytes());
}

TEST_CASE("text that looks like a field survives being printed and imported") {
  auto run = read_bytes(dinner_bytes());
  replay::lecture notes;
  notes.notes[3].text = "\\one\nspeaker: two\n# three\n- four";
  notes.notes[3].asks = {"Which?\n- five", {"-1", "* six"}, 1, ""};
  run.set_lecture(notes);
  CHECK(notes_from(teach::script_of(run)).notes == notes.notes);
}

TEST_CASE("a mistake in typed notes is refused with its line") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"at: 1\nnote: a\nspeeker: b", "n.txt:3: there is no field \"speeker\""},
      {"at: 1\nspeaker: a\n  Note: b", "n.txt:3: is this the field note"},
      {"at: 1\nnote: a\nSpeaker note: b", "n.txt:3: there is no field \"Speaker note\""},
      {"at: 1\nquestion: a\n- b\n*c", "n.txt:4: there is no field \"*c\""},
      {"note: a", "n.txt:1: note: needs a step"},
      {"at: 1\nnote: a\nnote: b", "n.txt:3: note: is given twice"},
      {"at: 99999999999\nnote: a", "n.txt:1: step 99999999999 is past the end"},
      {"at: end\nnote: a\nat: eat runs\nnote: b", "n.txt:3: no step after step"},
      {"at: 1\nnote: a\nat: 1\nnote: b", "n.txt:3: step 1 has a note already"},
      {"at: 1\nquestion: a\n* b\n* c", "n.txt:4: only one choice"},
      {"at: 1\nquestion: a\n* b", "from 2 to 6 choices"},
      {"at: 1\nshow: moon", "show: takes one of stage"},
      {"at: 1\nnote: caf\xe9", "n.txt:2: this is not UTF-8"},
      {"at: 1\nnote: " + std::string(4097, 'x'), "at most 4096 bytes"},
      {"", "there are no notes"},
  }));
  CHECK_THROWS_WITH(notes_from(text), has(message));
}

TEST_CASE("what students get holds no speaker notes or answers, and text stays text") {
  const auto run = read_bytes(dinner_lecture());
  const auto notes = for_students(run.lecture());
  for (const std::string& given :
       {replay::with_lecture(dinner_lecture(), notes, "t.orr"), teach::handout_of(run, notes)}) {
    CHECK(given.find("Who feeds it?") != std::string::npos);
    for (const char* secret : {"SECRET", "BECAUSE", "Answer"})
      CHECK(given.find(secret) == std::string::npos);
  }
  CHECK_FALSE(notes.notes.begin()->second.asks.answer);
  CHECK_THAT(teach::handout_of(run, run.lecture()),
             has("**Answer: 1.** serve") && has("SECRET") && has("\\<b\\>paragraph"));
}

TEST_CASE("notes that are damaged or newer cost no step, and are not saved over") {
  std::string bytes = dinner_lecture();
  std::string expected = "notes are damaged";
  SECTION("damaged") {
    bytes[bytes.find("SECRET")] = 's';
  }
  SECTION("newer") {
    bytes = dinner_bytes().substr(0, sizeof(trace::file_header));
    trace::append_chunk(bytes,
                        {.thread = trace::appendix_thread, .sequence = trace::notes_sequence},
                        trace::encoded(trace::notes_began{2, ""}) + "whatever comes next");
    bytes += dinner_bytes().substr(sizeof(trace::file_header));
    expected = "newer format";
  }
  const auto run = read_bytes(bytes);
  CHECK(story_of(run).starts_with(story_of(read_bytes(dinner_bytes()))));
  CHECK_THAT(run.caveat(), has(expected));
  const temporary_folder folder;
  const auto file = write_file(folder / "t.orr", bytes);
  CHECK(host::holds_notes(file));
  CHECK_THROWS_WITH(teach::save_notes(file, run.info().fingerprint, run.lecture()),
                    has("can't read"));
}

TEST_CASE("a save that can't be whole leaves the trace as it was") {
  namespace fs = std::filesystem;
  const temporary_folder folder;
  const auto file = write_file(folder / "t.orr", dinner_bytes());
  const auto save = [&, opened = replay::fingerprint_of(dinner_bytes())] {
    return teach::save_notes(file, opened, notes_from(dinner_script));
  };
  SECTION("the disk fills half-way") {
    rlimit limit{};
    getrlimit(RLIMIT_FSIZE, &limit);
    const rlimit small{dinner_bytes().size() / 2, limit.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    std::string message;
    setrlimit(RLIMIT_FSIZE, &small);
    try {
      save();
    } catch (const std::runtime_error& error) {
      message = error.what();
    }
    setrlimit(RLIMIT_FSIZE, &limit);
    std::signal(SIGXFSZ, handler);
    CHECK_THAT(message, has("can't save") && has("too large"));
    CHECK(read_file(file) == dinner_bytes());
  }
  SECTION("someone else saved first") {
    const std::string theirs =
        replay::with_lecture(dinner_bytes(), notes_from("at: 1\nnote: a"), "");
    write_file(file, theirs);
    CHECK_THROWS_WITH(save(), has("has changed since it was opened"));
    CHECK(read_file(file) == theirs);
  }
  SECTION("a program is recording to it") {
    const trace::recorder recording(file, {});
    CHECK_THROWS_WITH(save(), has("another program is writing"));
  }
  CHECK(std::distance(fs::directory_iterator(folder.path()), fs::directory_iterator()) == 1);
}

TEST_CASE("a save goes through a link and keeps permissions, and no recorder overwrites it") {
  namespace fs = std::filesystem;
  const temporary_folder folder;
  const auto file = write_file(folder / "my talks/é.orr", dinner_bytes());
  fs::permissions(file, fs::perms(0640));
  fs::create_symlink(file, folder / "link.orr");
  const auto saved = teach::save_notes(folder / "link.orr", replay::fingerprint_of(dinner_bytes()),
                                       notes_from(dinner_script));
  CHECK(saved == replay::recording::open(file).info().fingerprint);
  CHECK(fs::status(file).permissions() == fs::perms(0640));
  {
    const trace::recorder refused(file, {});
    have_dinner();
  }
  CHECK(read_file(file) == dinner_lecture());
}

TEST_CASE("predictions ask who runs and who wakes, and their answers are what then happens") {
  const auto run = read_bytes(dinner_bytes());
  std::vector<std::string> asked;
  for (auto next = replay::next_prediction(run, 0); next;
       next = replay::next_prediction(run, next->step + 1)) {
    const replay::question& question = next->asks;
    CHECK_THAT(question.why, has("At step "));
    const std::string& answer = question.choices.at(question.answer.value_or(99));
    asked.push_back(question.prompt.substr(0, question.prompt.find(' ')) + ": " +
                    answer.substr(0, answer.find(" #")));
  }
  CHECK(asked == std::vector<std::string>{"Which: eat", "eat: serve", "Which: eat",
                                          "eat: a request to stop", "Which: eat"});
}

}  // namespace orrery::testing
