// watcher and recursive_watcher. The kernel queues an event before the call that caused it returns,
// and the simulated clock jumps only when a poll finds nothing: so a timeout means "no more".
#include <algorithm>
#include <fstream>

#include "files/rig.hpp"
#include "replay/traces.hpp"

namespace orrery::testing {
namespace {

namespace fs = std::filesystem;

template <class Watcher>
journal changes_of(Watcher& changes, const temporary_folder& top) {
  journal seen;
  simulate([&]() -> task<> {
    for (;;) {
      auto next = co_await as_result(with_timeout(1s, changes.next()));
      if (next.error() == std::errc::timed_out) co_return;
      if (next.error() == errc::closed) {
        seen.emplace_back("closed");
        co_return;
      }
      const file_change& change = next.value();
      seen.push_back(fmt::format("{} {}{}", to_string(change.kind()),
                                 change.path().lexically_relative(top.path()).native(),
                                 change.is_folder() ? "/" : ""));
    }
  });
  return seen;
}

journal sorted(journal lines) {
  std::ranges::sort(lines);
  return lines;
}

void save_by_renaming(const fs::path& file) {
  fs::rename(write_file(file.native() + ".new", "text"), file);
}

// Two files take turns, since the kernel merges an event with an equal one just before it.
void overflow_the_queue(const fs::path& folder) {
  const int limit = std::stoi(read_file("/proc/sys/fs/inotify/max_queued_events"));
  std::array files{std::ofstream(folder / "one"), std::ofstream(folder / "two")};
  for (int count = 0; count <= limit / 2; ++count) {
    for (std::ofstream& each : files) each << 'x' << std::flush;
  }
}

}  // namespace

TEST_CASE("a watcher reports what happens in a folder, in order, and nothing below it") {
  const temporary_folder top;
  fs::create_directory(top / "below");
  watcher changes(top.path());
  write_file(top / "é a", "text");
  write_file(top / "below/unseen", "text");
  fs::rename(top / "é a", top / "b");
  fs::remove(top / "b");
  fs::create_directory(top / "new");
  CHECK(changes_of(changes, top) == journal{"created é a", "modified é a", "saved é a",
                                            "removed é a", "created b", "removed b",
                                            "created new/"});
}

TEST_CASE("a watched file is still watched after an editor saves by renaming") {
  const temporary_folder top;
  watcher changes(write_file(top / "notes", "text"));
  for (int saves = 0; saves < 3; ++saves) {
    save_by_renaming(top / "notes");
    CHECK(changes_of(changes, top) == journal{"saved notes"});
  }
  fs::rename(top / "notes", top / "notes~");
  write_file(top / "notes", "text");
  write_file(top / "notes~", "unseen");
  CHECK(changes_of(changes, top) ==
        journal{"removed notes", "created notes", "modified notes", "saved notes"});
}

TEST_CASE("a file that is watched through a link is seen at both ends") {
  const temporary_folder top;
  fs::create_symlink(write_file(top / "real/notes", "text"), top / "link");
  watcher changes(top / "link");
  save_by_renaming(top / "real/notes");
  save_by_renaming(top / "link");
  CHECK(changes_of(changes, top) == journal{"saved link", "saved link"});
}

TEST_CASE("paths can be added and removed, and a watcher with none left is closed") {
  const temporary_folder top;
  watcher changes(write_file(top / "one", ""));
  changes.add(write_file(top / "two", ""));
  changes.add(write_file(top / "folder/three", "").parent_path());
  changes_of(changes, top);
  changes.remove(top / "one");
  for (const char* name : {"one", "two"}) save_by_renaming(top / name);
  CHECK(changes_of(changes, top) == journal{"saved two"});
  changes.remove(top / "two");
  fs::remove_all(top / "folder");
  CHECK(changes_of(changes, top) == journal{"removed folder/three", "removed folder/", "closed"});
}

TEST_CASE("a path that can't be watched is named") {
  const temporary_folder top;
  CHECK_CONTAINS(message_thrown_by<std::system_error>([&] { const watcher none(top / "absent"); }),
                 "absent\": No such file");
  CHECK(code_thrown_by([&] { const recursive_watcher none(write_file(top / "plain", "")); }) ==
        std::errc::not_a_directory);
}

TEST_CASE("a watcher says so when events were lost, and goes on") {
  const temporary_folder top;
  watcher changes(top.path());
  overflow_the_queue(top.path());
  CHECK(changes_of(changes, top).back().starts_with("events lost"));
  fs::remove(top / "one");
  CHECK(changes_of(changes, top) == journal{"removed one"});
}

TEST_CASE("a recursive watcher picks up new folders, and what was already put in them") {
  const temporary_folder top;
  write_file(top / "old/deep/file", "");
  recursive_watcher changes(top.path() / "");
  fs::remove(top / "old/deep/file");
  write_file(top / "a/b/c/early", "text");
  CHECK(changes_of(changes, top) == journal{"removed old/deep/file", "created a/", "created a/b/",
                                            "created a/b/c/", "created a/b/c/early"});
  save_by_renaming(top / "a/b/c/early");
  CHECK(changes_of(changes, top).back() == "created a/b/c/early");
}

TEST_CASE("a recursive watcher follows a folder that moves, until it leaves the tree") {
  const temporary_folder top;
  write_file(top / "tree/a/b/file", "");
  write_file(top / "tree/a b/file", "");
  recursive_watcher changes(top / "tree");
  fs::rename(top / "tree/a", top / "tree/z");
  CHECK(changes_of(changes, top) == journal{"removed tree/a/", "created tree/z/",
                                            "created tree/z/b/", "created tree/z/b/file"});
  fs::remove(top / "tree/z/b/file");
  CHECK(changes_of(changes, top) == journal{"removed tree/z/b/file"});
  fs::rename(top / "tree/z", top / "outside");
  write_file(top / "outside/b/unseen", "text");
  fs::remove_all(top / "tree");
  CHECK(changes_of(changes, top) == journal{"removed tree/z/", "removed tree/a b/file",
                                            "removed tree/a b/", "removed tree/", "closed"});
}

TEST_CASE("a recursive watcher follows no symbolic link") {
  const temporary_folder top;
  write_file(top / "outside/file", "");
  fs::create_directories(top / "tree");
  fs::create_directory_symlink(top / "outside", top / "tree/old");
  recursive_watcher changes(top / "tree");
  fs::create_directory_symlink(top / "outside", top / "tree/new");
  fs::create_directory(top / "tree/in");
  fs::create_directory_symlink(top / "tree", top / "tree/in/loop");
  CHECK(sorted(changes_of(changes, top)) ==
        journal{"created tree/in/", "created tree/in/loop", "created tree/new"});
  write_file(top / "outside/file", "text");
  CHECK(changes_of(changes, top).empty());

  // By the time it hears of tree/in/deep, a link has taken the place of the folder above that.
  write_file(top / "outside/deep/secret", "");
  fs::create_directory(top / "tree/in/deep");
  fs::remove_all(top / "tree/in");
  fs::create_directory_symlink(top / "outside", top / "tree/in");
  for (const std::string& change : changes_of(changes, top))
    CHECK(change.find("secret") == std::string::npos);
}

TEST_CASE("a recursive watcher says so when events were lost, and has mended its watches by then") {
  const temporary_folder top;
  fs::create_directories(top / "tree/leaves");
  for (int count = 0; count < 200; ++count) write_file(top / fmt::format("tree/{}", count), "");
  recursive_watcher changes(top / "tree");
  overflow_the_queue(top / "tree");
  fs::create_directories(top / "tree/unheard/of");
  fs::rename(top / "tree/leaves", top / "left");
  CHECK(changes_of(changes, top).back() == "events lost tree/");
  fs::create_directory(top / "tree/unheard/of/seen");
  fs::create_directory(top / "left/unseen");
  CHECK(changes_of(changes, top) == journal{"created tree/unheard/of/seen/"});
}

TEST_CASE("a recursive next has a hidden child, and serves one at a time") {
  const temporary_folder top;
  recursive_watcher tree(top.path());
  watcher flat(top.path());
  const auto recorded = recording_of([&] {
    simulate([&]() -> task<> {
      completion_set<4> set;
      auto deep = set.start(tree.next());
      CHECK(set.size() == 2);
      CHECK(set.active() == 1);
      const auto second = co_await as_result(tree.next());
      CHECK_CONTAINS(second.message(), "one at a time");
      auto shallow = set.start(flat.next());
      auto both = set.start(gate::all(deep, shallow));
      fs::create_directory(top / "new");
      while (both.is_active()) co_await set.wait_some();
      both.finish();
      CHECK(deep.finish().path() == top / "new");
      CHECK(shallow.finish().path() == top / "new");
      CHECK(set.empty());
    });
  });
  CHECK_CONTAINS(story_of(recorded), "as its hidden child");
}

}  // namespace orrery::testing
