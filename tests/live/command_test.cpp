// `orrery ps`, `attach -o` and `state --pid`, on real processes.
#include <sys/socket.h>

#include "attach/processes.hpp"
#include "cli/desk.hpp"
#include "live/running.hpp"
#include "live/sight.hpp"

namespace orrery::testing {
namespace {

bool is_listed(const desk& user, pid_t id) {
  const nlohmann::json list = user.json_of({"ps"})["processes"];
  return std::ranges::any_of(list, [id](const auto& each) { return each["pid"] == id; });
}

nlohmann::json task_named(const nlohmann::json& state, const std::string& name) {
  for (const auto& task : state["tasks"]) {
    if (task["name"] == name) return task;
  }
  return {};
}

}  // namespace

TEST_CASE_METHOD(desk, "ps lists a process while it lives, and nothing is left when it is killed") {
  running subject({live_subject(), "crowd", "1", "\x1b[2J"});
  subject.await();
  CHECK(is_listed(*this, subject.id()));
  CHECK_THAT(output_of({"ps"}), has("live_subject crowd 1") && !has("\x1b"));
  for (const auto& each : std::filesystem::directory_iterator("/proc/" + subject.pid() + "/fd")) {
    const std::string target = std::filesystem::read_symlink(each);
    if (target.find("orrery-live") != std::string::npos) CHECK(target.ends_with("(deleted)"));
  }

  subject.send_signal(SIGKILL);
  subject.wait();
  CHECK_FALSE(is_listed(*this, subject.id()));
}

TEST_CASE_METHOD(desk, "state --pid says what each task waits for, and where") {
  running subject({live_subject(), "crowd", "2"});
  subject.await();
  CHECK_THAT(output_of({"state", "--pid", subject.pid()}),
             has("waiting for an item from channel \"inbox\" (" +
                 place_in_subject("inbox.receive()") + ")") &&
                 has("what came before is unknown"));
}

TEST_CASE_METHOD(desk, "state --pid names the function and the line of a scheduler that is stuck") {
  running subject({live_subject(), "blocker"});
  subject.await();
  const nlohmann::json stuck = json_of({"state", "--pid", subject.pid()})["stuck"];
  REQUIRE(stuck.size() == 1);
  CHECK(stuck[0]["function"] == "blocker");
  CHECK(stuck[0]["site"] ==
        place_in_subject("  co_await orrery::yield();\n  say(\"ready\");\n  std"));
}

TEST_CASE_METHOD(desk, "100,000 older tasks are all seen, and the saved trace has the same state") {
#ifdef NDEBUG
  constexpr int sleepers = 100'000;
#else
  constexpr int sleepers = 2'000;  // unoptimised, the reader is twenty times slower
#endif
  running subject({live_subject(), "crowd", std::to_string(sleepers)});
  subject.await();
  const attach::link viewer(subject.id());
  viewer.wait_until_caught_up();
  const sight live(viewer);
  CHECK(std::ranges::count_if(live.now.tasks, [&](const auto& each) {
          return each.second.state == replay::task_state::waiting &&
                 replay::name_of(live.run, each.second) == "sleeper";
        }) == sleepers);

  output_of({"attach", subject.pid(), "-o", "t.orr", "--for", "0s"});
  const sight saved(read_file(folder / "t.orr"));
  const auto same_task = [&](const auto& one, const auto& other) {
    const auto facts = [](const sight& seen, const replay::task& task) {
      const replay::operation* wait = seen.now.find(task.waiting_on);
      return std::tuple(task.id, task.state, task.scope, task.waiting_on,
                        seen.run.label(wait->label), wait->object, seen.run.find(task.site)->line);
    };
    return facts(live, one.second) == facts(saved, other.second);
  };
  CHECK(std::ranges::equal(live.now.tasks, saved.now.tasks, same_task));
  CHECK(live.now.objects.size() == saved.now.objects.size());
}

TEST_CASE_METHOD(desk,
                 "attach -o records until its time is up, or until Ctrl-C, and adds no source") {
  running subject({live_subject(), "clockwork"});
  subject.await();
  output_of({"attach", subject.pid(), "-o", "t.orr", "--for", "100ms"});
  CHECK(task_named(json_of({"state", "t.orr"}), "sleeper")["state"] == "waiting");
  CHECK(json_of({"info", "t.orr"})["sources"].empty());
  CHECK(std::filesystem::status(folder / "t.orr").permissions() ==
        (std::filesystem::perms::owner_read | std::filesystem::perms::owner_write));

  host::process recorder(command({"attach", subject.pid(), "-o", "u.orr"}));
  REQUIRE(eventually([&] { return !recorder.errors().empty(); }));
  recorder.send_signal(SIGINT);
  CHECK(recorder.wait().succeeded());
  CHECK_THAT(output_of({"state", "u.orr"}), has("ticker") && has("the program was still running"));
  CHECK(count_files() == 2);
}

TEST_CASE_METHOD(desk, "ORRERY_LIVE=wait holds the first step, so a viewer has the whole run") {
  running subject({live_subject(), "brief"}, {{"ORRERY_LIVE", "wait"}});
  subject.await("orrery attach " + subject.pid());
  CHECK(subject.output().empty());
  SECTION("and one that watches sees it to its end") {
    output_of({"attach", subject.pid(), "-o", "t.orr"});
    CHECK_THAT(output_of({"story", "t.orr"}),
               has("The scheduler starts") && has("prints \"first\""));
  }
  SECTION("and one in control finds it paused") {
    attach::link viewer(subject.id(), {.control = true});
    await_pause(viewer);
    CHECK(sight(viewer).task("brief")->state == replay::task_state::ready);
    viewer.order(attach::verb::step);
    await_pause(viewer);
    CHECK(sight(viewer).run.history().output.size() == 1);
  }
  CHECK(subject.wait().succeeded());
  CHECK(subject.output() == "first\nlast\n");
}

TEST_CASE_METHOD(desk, "a process that is killed leaves its viewer what it had seen") {
  running subject({live_subject(), "crowd", "3"});
  subject.await();
  const attach::link viewer(subject.id());
  viewer.wait_until_caught_up();
  subject.send_signal(SIGKILL);
  REQUIRE(eventually([&] { return viewer.state().has_ended; }));
  const sight seen(viewer);
  CHECK(seen.task("reader") != nullptr);
  CHECK_THAT(seen.run.caveat(), has("the program died"));
}

TEST_CASE_METHOD(desk, "a process that was paused runs on when its viewer stops answering") {
  running subject({live_subject(), "clockwork"});
  subject.await();
  const int socket = attach::connect_to(subject.id());
  for (const auto action : {attach::verb::control, attach::verb::pause}) {
    const trace::wire::request request{.action = action};
    REQUIRE(::send(socket, &request, sizeof request, MSG_NOSIGNAL) > 0);
  }
  const attach::link onlooker(subject.id());
  await_pause(onlooker);
  CHECK(subject.goes_on());
  CHECK(eventually([&] { return !onlooker.state().is_paused; }));
  ::close(socket);
}

TEST_CASE_METHOD(desk, "a failed attach names the cause") {
  running off({live_subject(), "crowd", "1"}, {{"ORRERY_LIVE", "off"}});
  off.await();
  CHECK_FALSE(is_listed(*this, off.id()));
  CHECK_THAT(refusal_of({"state", "--pid", off.pid()}),
             has("live_subject is not listening") && has("ORRERY_LIVE=off"));
  CHECK_THAT(refusal_of({"state", "--pid", "2147483647"}), has("there is no such process"));
  CHECK_THAT(refusal_of({"state", "--pid", "me"}), has("'me' is not a process id"));
  CHECK_THAT(refusal_of({"state"}), has("TRACE or --pid"));
  CHECK_THAT(refusal_of({"state", "t.orr", "--pid", off.pid()}), has("excludes"));
  CHECK_THAT(refusal_of({"attach", off.pid(), "-o", "t.orr", "--for", "2"}), has("such as 500ms"));
  write_file(folder / "notes.txt", "mine");
  CHECK_THAT(refusal_of({"attach", off.pid(), "-o", "notes.txt"}), has("will not be overwritten"));
  CHECK(count_files() == 1);

  running odd({live_subject(), "brief"}, {{"ORRERY_LIVE", "0"}});
  CHECK(odd.wait().succeeded());
  CHECK_THAT(odd.errors(), has("ORRERY_LIVE is not `on`, `off` or `wait`"));
}

}  // namespace orrery::testing
