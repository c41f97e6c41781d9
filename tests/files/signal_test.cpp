// signal_set. The tests send signals to their own process only.
#include <pthread.h>

#include <future>
#include <thread>

#include "support/runtime.hpp"

namespace orrery::testing {
namespace {

auto handler_of(int number) {
  struct sigaction present{};
  ::sigaction(number, nullptr, &present);
  return present.sa_handler;
}

task<> raise_after(duration delay, int number) {
  co_await sleep_for(delay);
  std::raise(number);
}

}  // namespace

TEST_CASE("a wait on a signal_set gives the number of the signal") {
  signal_set signals{SIGUSR1, SIGUSR2};
  CHECK(std::get<0>(simulate(when_all(signals.next(), raise_after(1s, SIGUSR2)))) == SIGUSR2);
}

TEST_CASE("signals that arrive while nobody waits are each delivered, once") {
  signal_set signals{SIGUSR1, SIGUSR2};
  for (const int number : {SIGUSR1, SIGUSR1, SIGUSR2}) std::raise(number);
  for (const int number : {SIGUSR1, SIGUSR1, SIGUSR2}) CHECK(simulate(signals.next()) == number);
  CHECK(code_thrown_by([&] { simulate(with_timeout(1s, signals.next())); }) ==
        std::errc::timed_out);
  std::raise(SIGUSR2);
  CHECK(simulate(signals.next()) == SIGUSR2);
}

TEST_CASE("two waits on one signal_set get a signal each") {
  signal_set signals{SIGUSR1, SIGUSR2};
  simulate([&]() -> task<> {
    completion_set<3> set;
    auto first = set.start(signals.next());
    auto second = set.start(signals.next());
    auto both = set.start(gate::all(first, second));
    std::raise(SIGUSR1);
    co_await set.wait_some();
    CHECK(first.is_terminal() != second.is_terminal());
    std::raise(SIGUSR2);
    co_await set.wait_all();
    both.finish();
    CHECK(first.finish() + second.finish() == SIGUSR1 + SIGUSR2);
  });
}

TEST_CASE("a signal_set changes only its own signals, and the last one restores them") {
  const auto before = std::signal(SIGUSR1, SIG_IGN);
  const auto others = std::array{handler_of(SIGUSR2), handler_of(SIGPIPE), handler_of(SIGINT)};
  std::optional<signal_set> older;
  older.emplace({SIGUSR1, SIGUSR1});
  {
    signal_set newer{SIGUSR1};
    CHECK(std::array{handler_of(SIGUSR2), handler_of(SIGPIPE), handler_of(SIGINT)} == others);
    older.reset();
    std::raise(SIGUSR1);
    CHECK(simulate(newer.next()) == SIGUSR1);
  }
  CHECK(std::signal(SIGUSR1, before) == SIG_IGN);
}

TEST_CASE("each set gets a signal, on any scheduler, whichever thread it interrupts") {
  signal_set here{SIGUSR1};
  signal_set there{SIGUSR1};
  signal_set unconcerned{SIGUSR2};
  auto elsewhere = std::async(std::launch::async, [&] { return run(there.next()); });
  const auto [number, sent] = run(when_all(here.next(), offload([] { std::raise(SIGUSR1); })));
  CHECK(number == SIGUSR1);
  CHECK(elsewhere.get() == SIGUSR1);
  CHECK(simulate(as_result(with_timeout(1s, unconcerned.next()))).failed());
}

TEST_CASE("sets come and go while another thread takes signals") {
  signal_set lasting{SIGUSR1};
  constexpr int count = 2000;
  {
    const std::jthread sender([] {
      for (int sent = 0; sent < count; ++sent) std::raise(SIGUSR1);
    });
    for (int made = 0; made < count; ++made) const signal_set fleeting{SIGUSR1};
  }
  int received = 0;
  simulate([&]() -> task<> {
    for (;; ++received) {
      const auto got = co_await as_result(with_timeout(1s, lasting.next()));
      if (!got) break;
    }
  });
  CHECK(received == count);
}

TEST_CASE("a signal that can't be waited for is refused, and nothing is changed") {
  const int number = GENERATE(SIGKILL, SIGSTOP, SIGSEGV, 0, -1, NSIG);
  const auto before = handler_of(SIGUSR1);
  CHECK_CONTAINS(message_thrown_by([&] { const signal_set signals{SIGUSR1, number}; }),
                 fmt::format("was given {},", number));
  CHECK(handler_of(SIGUSR1) == before);
}

TEST_CASE("destroying a signal_set that is waited on is a contract violation") {
  CHECK_CONTAINS(last_words_of([] {
                   simulate([]() -> task<> {
                     completion_set<1> set;
                     started<signal_set::next_operation> waiting;
                     signal_set signals{SIGUSR1};
                     set.start(waiting, signals.next());
                     co_return;
                   });
                 }),
                 "was destroyed while the next at signal_test.cpp");
}

}  // namespace orrery::testing
