// The chain of waits, the chain of causes and the summary.
#include "replay/why.hpp"

#include "explain/findings.hpp"
#include "network/network.hpp"
#include "support/random_program.hpp"

namespace orrery::testing {
namespace {

// The state at the program's mark.
class at_mark {
 public:
  template <class Work>
  explicit at_mark(Work work) : run(recording_of(program_of(work))), cursor_(run) {
    cursor_.seek(run.history().marks.at(0).step);
  }

  [[nodiscard]] const replay::state& now() const { return cursor_.state(); }

  [[nodiscard]] const replay::task& task_called(std::string_view name) const {
    for (const auto& [id, each] : now().tasks) {
      if (name_of(run, each) == name) return each;
    }
    throw std::runtime_error("no such task");
  }

  // Without the tasks' numbers and what they do.
  [[nodiscard]] std::string outline_of_chain(std::string_view name) const {
    std::string text;
    for (const replay::chain_link& link : chain_of(run, now(), task_called(name)).links) {
      text += fmt::format("{}{}{}{}\n", std::string(link.depth, ' '),
                          link.sure == replay::certainty::certain ? "" : "?",
                          link.title.substr(0, link.title.find(" #")),
                          link.is == replay::chain_link::kind::cycle ? " again" : "");
    }
    return text;
  }

  replay::recording run;

 private:
  replay::cursor cursor_;
};

template <class Work>
task<> holding(mutex& lock, Work work) {
  const auto held = co_await lock.lock();
  (void)co_await std::move(work);
}

task<> mark_and_stop(scope& inside) {
  co_await sleep_for(10s);
  mark("now");
  inside.request_stop();
}

}  // namespace

TEST_CASE("a chain goes through a lock and a channel's past sender, down to a timer") {
  const at_mark at([](scope& inside) -> task<> {
    auto& lock = inside.make<mutex>();
    auto& news = inside.make<channel<int>>(1);
    inside.spawn([&news]() -> task<> {
      co_await news.send(1);
      co_await sleep_for(1h);
    });
    (void)co_await news.receive();
    inside.spawn(holding(lock, news.receive()).named("reader"));
    inside.spawn(holding(lock, sleep_for(1s)).named("first"));
    inside.spawn(holding(lock, sleep_for(1s)).named("second"));
    co_await mark_and_stop(inside);
  });
  const std::string outline = at.outline_of_chain("second");
  CHECK_CONTAINS(outline, "second\n reader\n  ?lambda:");
  CHECK(outline.ends_with("\n   a timer\n"));
  const auto chain = chain_of(at.run, at.now(), at.task_called("second"));
  CHECK_CONTAINS(chain.links[0].doing, ", behind 1 other");
  CHECK(chain.links[0].age.length == 10s);
  CHECK(chain.verdict == "In the end it waits for a timer.");
}

TEST_CASE("a socket ends a chain in the outside world, also behind a lease") {
  const at_mark at([](scope& inside) -> task<> {
    auto& ends = inside.make<both_ends>(co_await tcp_pair());
    const auto listen = [](stream& from) -> task<> { (void)co_await receive_text(from, 1); };
    inside.spawn(listen(ends.near).named("first"));
    inside.spawn(listen(ends.near).named("second"));
    co_await mark_and_stop(inside);
  });
  CHECK(at.outline_of_chain("second") == "second\n first\n  the outside world\n");
}

TEST_CASE("a set leads to each of its operations, and a crowd is cut down to one task a line") {
  const at_mark at([](scope& inside) -> task<> {
    const auto crowd = [](scope& many) -> task<> {
      for (int count = 0; count < 1000; ++count)
        many.spawn([]() -> task<> { co_await sleep_for(1h); });
      co_return;
    };
    const auto watch_over = [](scope& outer, auto body) -> task<> {
      completion_set<2> set;
      const auto alarm = set.start(sleep_for(1h));
      const auto all =
          set.start(outer.spawn_future([body]() -> task<> { co_await with_scope(body); }));
      co_await set.wait_some();
    };
    inside.spawn(watch_over(inside, crowd).named("watcher"));
    co_await mark_and_stop(inside);
  });
  const std::string outline = at.outline_of_chain("watcher");
  CHECK(outline.ends_with("\n   a timer\n  and 999 more tasks\n a timer\n"));
}

TEST_CASE("a cycle through a channel is probable if it has been sent to, and else possible") {
  const bool has_sent = GENERATE(false, true);
  const at_mark at([has_sent](scope& inside) -> task<> {
    auto& lock = inside.make<mutex>();
    auto& news = inside.make<channel<int>>(0);
    const auto receive = [](channel<int>& from) -> task<> {
      while (true) (void)co_await from.receive();
    };
    const auto send = [](mutex& needed, channel<int>& to, bool at_once) -> task<> {
      if (at_once) co_await to.send(1);
      co_await holding(needed, to.send(2));
    };
    inside.spawn(holding(lock, when_all(receive(news).named("receiver"))).named("holder"));
    inside.spawn(send(lock, news, has_sent).named("sender"));
    co_await mark_and_stop(inside);
  });
  CHECK(at.outline_of_chain("holder") == "holder\n receiver\n  ?sender\n   holder again\n");
  const auto cycles = summary_of(at.run, at.now()).cycles;
  REQUIRE(cycles.size() == 1);
  CHECK(cycles[0].waits.size() == 3);
  CHECK(cycles[0].is == (has_sent ? replay::certainty::probable : replay::certainty::possible));
  CHECK(findings_in(at.run).empty());
}

TEST_CASE("the causes of a wake go back through each waker, and those of a stop to who asked") {
  const at_mark at([](scope& inside) -> task<> {
    auto& bell = inside.make<channel<int>>(0);
    const auto quit = [](channel<int>& from, scope& stopped) -> task<> {
      (void)co_await from.receive();
      stopped.request_stop();
    };
    const auto ring = [](channel<int>& to) -> task<> {
      co_await sleep_for(1s);
      co_await to.send(1);
    };
    const auto sleep = []() -> task<> {
      (void)co_await as_result(sleep_for(1h));
      mark("now");
    };
    inside.spawn(quit(bell, inside).named("quitter"));
    inside.spawn(ring(bell).named("ringer"));
    inside.spawn(sleep().named("sleeper"));
    co_await sleep_for(1h);
  });
  const auto causes = causes_of(at.run, at.task_called("sleeper").id, at.now().step, 10);
  REQUIRE(causes.size() == 4);
  CHECK_CONTAINS(causes[0].text, "The request to stop reaches sleeper");
  CHECK_CONTAINS(causes[1].text, "quitter #3 asks scope \"test\" to stop");
  CHECK_CONTAINS(causes[2].text, "ringer #4 wakes quitter #3 from its receive");
  CHECK_CONTAINS(causes[3].text, "The timer of ringer #4");
  CHECK(std::ranges::is_sorted(causes, std::greater{}, &replay::cause_link::step));
}

TEST_CASE("every question has an answer at every step of a random program") {
  const auto seed = GENERATE(range<std::uint32_t>(1, 13));
  const auto run =
      recording_of([seed] { (void)random_program(seed).run(static_cast<int>(seed) * 2, seed); });
  replay::cursor at(run);
  for (replay::step_number step = 0; step <= run.last_step(); step += 7) {
    at.seek(step);
    const auto summary = summary_of(run, at.state());
    std::size_t counted = summary.joining;
    for (const auto& group : summary.groups) counted += group.count;
    REQUIRE(counted <= summary.waiting);
    if (summary.cycles.empty()) REQUIRE(counted == summary.waiting);
    for (const auto& [id, each] : at.state().tasks) {
      const auto chain = chain_of(run, at.state(), each);
      REQUIRE((chain.links.size() > 1) == (each.state == replay::task_state::waiting));
      for (const auto& cause : causes_of(run, id, step, 4)) REQUIRE(cause.step <= step);
    }
  }
}

}  // namespace orrery::testing
