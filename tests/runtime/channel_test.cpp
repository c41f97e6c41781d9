// Channels of both kinds.
#include <memory>
#include <thread>

#include "support/runtime.hpp"

namespace orrery::testing {
namespace {

using item = std::unique_ptr<int>;

template <class Channel>
task<> receive_into(Channel& from, journal& log, std::string name) {
  const item received = co_await from.receive();
  log.push_back(fmt::format("{} got {}", name, *received));
}

}  // namespace

#define CHANNEL_TEST(claim) TEMPLATE_TEST_CASE(claim, "", channel<item>, shared_channel<item>)

CHANNEL_TEST("items and waiting senders are served in order") {
  const std::size_t capacity = GENERATE(0U, 1U, 3U, 100U);
  TestType pipe(capacity);
  std::vector<int> received;
  simulate(with_scope([&](scope& inside) -> task<> {
    for (int i = 0; i < 10; ++i) inside.spawn(pipe.send(std::make_unique<int>(i)));
    co_await sleep_for(1s);
    CHECK(pipe.size() == std::min<std::size_t>(capacity, 10));
    while (received.size() < 10) received.push_back(*co_await pipe.receive());
  }));
  CHECK(received == std::vector{0, 1, 2, 3, 4, 5, 6, 7, 8, 9});
}

CHANNEL_TEST("waiting receivers are served in order, and none runs inside the send") {
  TestType pipe(5);
  journal log;
  const auto sender = [&]() -> task<> {
    for (int i = 1; i <= 2; ++i) co_await pipe.send(std::make_unique<int>(i));
    log.emplace_back(pipe.try_receive() ? "jumped the queue" : "sent");
  };
  simulate(when_all(receive_into(pipe, log, "a"), receive_into(pipe, log, "b"), sender()));
  CHECK(log == journal{"sent", "a got 1", "b got 2"});
}

CHANNEL_TEST("capacity 0 is a rendezvous") {
  TestType pipe(0);
  CHECK_FALSE(pipe.try_send(std::make_unique<int>(1)));
  const auto send = [&]() -> task<long> {
    co_await pipe.send(std::make_unique<int>(1));
    co_return elapsed();
  };
  const auto receive_later = [&]() -> task<> {
    co_await sleep_for(2s);
    co_await pipe.receive();
  };
  CHECK(std::get<0>(simulate(when_all(send(), receive_later()))) == 2000);
}

CHANNEL_TEST(
    "an awaited send that fails, times out or is cancelled leaves the value with its sender") {
  TestType pipe(0);
  item value = std::make_unique<int>(1);
  CHECK(code_thrown_by([&] { simulate(with_timeout(1s, pipe.send(std::move(value)))); }) ==
        std::errc::timed_out);
  CHECK(simulate(race(pipe.send(std::move(value)), sleep_for(1s))).index == 1);
  pipe.close();
  CHECK(code_thrown_by([&] { simulate(pipe.send(std::move(value))); }) == errc::closed);
  CHECK_FALSE(pipe.try_send(std::move(value)));
  CHECK(value != nullptr);
}

CHANNEL_TEST("a set takes the value of a send, and finish gives it back if it was not sent") {
  TestType pipe(1);
  simulate([&]() -> task<> {
    completion_set<2> set;
    item first = std::make_unique<int>(1);
    item second = std::make_unique<int>(2);
    auto fits = set.start(pipe.send(std::move(first)));
    auto too_many = set.start(with_timeout(1s, pipe.send(std::move(second))));
    CHECK(second == nullptr);
    co_await set.wait_all();
    fits.finish(first);
    CHECK(first == nullptr);
    CHECK(code_thrown_by([&] { too_many.finish(second); }) == std::errc::timed_out);
    CHECK(*second == 2);
  });
}

CHANNEL_TEST("close wakes waiting senders with closed, and each still has its value") {
  TestType pipe(0);
  int kept = 0;
  const auto sender = [&](item value) -> task<> {
    const auto sent = co_await as_result(pipe.send(std::move(value)));
    CHECK(sent.error() == errc::closed);
    kept += *value;
  };
  const auto closer = [&]() -> task<> { co_return pipe.close(); };
  simulate(when_all(sender(std::make_unique<int>(1)), sender(std::make_unique<int>(2)), closer()));
  CHECK(kept == 3);
}

CHANNEL_TEST("close wakes waiting receivers") {
  TestType pipe(1);
  const auto closer = [&]() -> task<> { co_return pipe.close(); };
  const auto [received, next, none] =
      simulate(when_all(as_result(pipe.receive()), pipe.next(), closer()));
  CHECK(received.error() == errc::closed);
  CHECK_FALSE(next);
}

CHANNEL_TEST("after close, receivers still get what was buffered, and then closed") {
  TestType pipe(2);
  REQUIRE((pipe.try_send(std::make_unique<int>(1)) && pipe.try_send(std::make_unique<int>(2))));
  pipe.close();
  CHECK(pipe.is_closed());
  CHECK(*run(pipe.receive()) == 1);
  CHECK(**run(pipe.next()) == 2);
  CHECK(code_thrown_by([&] { run(pipe.receive()); }) == errc::closed);
}

CHANNEL_TEST(
    "a message that arrives as its receive times out is delivered, or is still in the channel") {
  const bool sender_starts_first = GENERATE(false, true);
  const std::uint64_t seed = GENERATE(1U, 2U, 3U, 4U);
  TestType pipe(1);
  const auto send = [&]() -> task<> {
    if (!sender_starts_first) co_await yield();
    co_await sleep_for(1s);
    co_await pipe.send(std::make_unique<int>(1));
  };
  auto [none, first] = run(when_all(send(), race(pipe.receive(), sleep_for(1s))),
                           {.clock = clock::simulated, .seed = seed});
  CHECK((first.template get<0>() ? 1U : 0U) + pipe.size() == 1);
}

CHANNEL_TEST("racing receives on two channels that both hold an item loses neither") {
  TestType left(1);
  TestType right(1);
  REQUIRE((left.try_send(std::make_unique<int>(1)) && right.try_send(std::make_unique<int>(2))));
  auto first = run(race(left.receive(), right.receive()));
  CHECK(**first.template get<0>() == 1);
  CHECK(**right.try_receive() == 2);
}

CHANNEL_TEST("a channel may be destroyed once it has served its last waiter") {
  auto pipe = std::make_unique<TestType>(0);
  simulate([&]() -> task<> {
    completion_set<1> set;
    auto receiving = set.start(pipe->receive());
    CHECK(pipe->try_send(std::make_unique<int>(1)));
    pipe.reset();
    receiving.cancel();
    CHECK(*receiving.finish() == 1);
    co_return;
  });
}

CHANNEL_TEST("destroying a channel that has waiters is a contract violation, with a message") {
  const std::string words = last_words_of([] {
    auto pipe = std::make_unique<TestType>("inbox", 0);
    const auto destroy = [&]() -> task<> { co_return pipe.reset(); };
    simulate(when_all(pipe->receive(), destroy()));
  });
  CHECK_CONTAINS(words, "\"inbox\"");
  CHECK_CONTAINS(words, "was destroyed while the receive at");
}

TEST_CASE(
    "a send of a copyable value leaves the original, and one of a small temporary can be kept for "
    "later") {
  channel<std::string> words(1);
  const std::string original = "kept";
  run(words.send(original));
  CHECK(words.try_receive() == original);

  channel<int> numbers(3);
  std::vector<channel<int>::send_operation> sends;
  sends.reserve(3);
  for (int i = 0; i < 3; ++i) sends.push_back(numbers.send(i * 10));
  run(when_all(sends));
  for (int i = 0; i < 3; ++i) CHECK(numbers.try_receive() == i * 10);
}

TEST_CASE("a channel with a huge capacity takes memory only for what it holds") {
  channel<int> unbounded(SIZE_MAX);
  int sent = 0;
  int received = 0;
  for (int round = 1; round < 50; ++round) {
    for (int i = 0; i < 2 * round; ++i) REQUIRE(unbounded.try_send(sent++));
    for (int i = 0; i < round; ++i) REQUIRE(unbounded.try_receive() == received++);
  }
}

TEST_CASE("a channel used from a second scheduler or thread is a usage_error") {
  channel<int> inbox("inbox", 1);
  run([&]() -> task<> {
    co_await inbox.send(1);
    std::string from_thread;
    std::string from_scheduler;
    std::jthread([&] {
      from_thread = message_thrown_by([&] { inbox.try_receive(); });
      from_scheduler = message_thrown_by([&] { run(inbox.receive()); });
    }).join();
    CHECK_CONTAINS(from_thread, "use a shared_channel");
    CHECK_CONTAINS(from_scheduler, "channel \"inbox\"");
  });
  CHECK(inbox.try_receive() == 1);
}

TEST_CASE("plain threads send to and receive from a shared_channel, blocking if they ask to") {
  shared_channel<item> there(1);
  shared_channel<int> back(0);
  int sum = 0;
  std::jthread producer([&] {
    for (int i = 1; i <= 100; ++i) there.blocking_send(std::make_unique<int>(i));
    there.close();
  });
  std::jthread consumer([&] {
    while (const auto number = back.blocking_receive()) sum += *number;
  });
  run([&]() -> task<> {
    CHECK_CONTAINS(message_thrown_by([&] { back.blocking_send(0); }), "would block every task");
    while (const auto number = co_await there.next()) co_await back.send(**number);
    back.close();
  });
  consumer.join();
  CHECK(sum == 5050);
  item kept = std::make_unique<int>(1);
  CHECK(code_thrown_by([&] { there.blocking_send(std::move(kept)); }) == errc::closed);
  CHECK(kept != nullptr);
}

TEST_CASE("a reply channel may be destroyed the moment its reply has come from another thread") {
  for (int round = 0; round < 200; ++round) {
    auto reply = std::make_unique<shared_channel<int>>(1);
    const std::jthread replier([to = reply.get(), round] { to->blocking_send(round); });
    CHECK(run(reply->receive()) == round);
    reply.reset();
  }
}

}  // namespace orrery::testing
