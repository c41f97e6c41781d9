// Seeded properties: structure under cancellation at every moment, and conservation.
#include <algorithm>
#include <memory>
#include <numeric>
#include <random>
#include <thread>

#include "support/random_program.hpp"
#include "support/runtime.hpp"

namespace orrery::testing {
namespace {

// An item that can be told from every other: a buffer with its number written in it.
struct ledger {
  std::vector<int> received;
  std::vector<int> kept;  // by senders whose send did not succeed

  static void enter(std::vector<int>& column, const unique_buffer& item) {
    column.push_back(std::stoi(std::string(item.text())));
  }
};

// Times are in units that suit the clock: they only have to collide.
class trader {
 public:
  trader(std::uint32_t seed, duration unit, buffer_pool& pool, semaphore& permits)
      : random_(seed), unit_(unit), pool_(pool), permits_(permits) {}

  template <class Channel>
  task<> send_all(Channel& to, int first, int count, std::vector<int>& made) {
    for (int number = first; number < first + count; ++number) {
      auto acquired = co_await race(pool_.acquire(), sleep_for(some_time() * 20));
      if (!acquired.template get<0>()) continue;
      unique_buffer item = std::move(*acquired.template get<0>());
      item.assign(std::to_string(number));
      made.push_back(number);
      if (random_() % 2 == 0) {
        static_cast<void>(co_await as_result(with_timeout(some_time(), to.send(std::move(item)))));
      } else {
        completion_set<1> set;
        auto sending = set.start(to.send(std::move(item)));
        static_cast<void>(co_await as_result(with_timeout(some_time(), set.wait_some())));
        co_await set.drain();
        try {
          sending.finish(item);
        } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the item tells
        } catch (const cancelled&) {          // NOLINT(bugprone-empty-catch)
        }
      }
      if (item) ledger::enter(book.kept, item);
    }
  }

  template <class Channel>
  task<> receive_some(Channel& from, int attempts) {
    for (int attempt = 0; attempt < attempts; ++attempt) {
      auto got = co_await race(from.next(), permits_.acquire(), sleep_for(some_time()));
      if (got.template get<0>() && *got.template get<0>())
        ledger::enter(book.received, **got.template get<0>());
      if (!got.template get<1>()) continue;
      static_cast<void>(co_await as_result(sleep_for(some_time())));
      permits_.release();
    }
  }

  template <class Channel>
  task<> trade(Channel& pipe, int first, std::vector<int>& made) {
    co_await with_scope([&](scope& inside) -> task<> {
      for (int side = 0; side < 3; ++side) {
        inside.spawn(send_all(pipe, first + side * 10, 10, made));
        inside.spawn(receive_some(pipe, 15));
      }
      co_await sleep_for(some_time() * 6);
      if (random_() % 3 == 0) pipe.close();
      co_await sleep_for(some_time() * 2);
      if (random_() % 2 == 0) inside.request_stop();
    });
  }

  ledger book;

 private:
  duration some_time() { return unit_ * (random_() % 4); }

  std::mt19937 random_;
  duration unit_;
  buffer_pool& pool_;
  semaphore& permits_;
};

template <class Channel>
std::size_t check_conservation(std::uint32_t seed, std::size_t threads) {
  buffer_pool pool(16, 6);
  Channel pipe(seed % 3);
  std::vector<std::vector<int>> made(threads);
  std::vector<ledger> books(threads);
  std::vector<std::size_t> permits_left(threads);
  const auto trade = [&](std::size_t index) {
    semaphore permits(1);
    trader self(seed * 10 + static_cast<std::uint32_t>(index), threads == 1 ? duration(1s) : 40us,
                pool, permits);
    run(self.trade(pipe, static_cast<int>(index) * 100, made[index]),
        {.clock = threads == 1 ? clock::simulated : clock::real, .seed = seed});
    books[index] = self.book;
    permits_left[index] = permits.available();
  };
  {
    std::vector<std::jthread> others;
    for (std::size_t index = 1; index < threads; ++index) others.emplace_back(trade, index);
    trade(0);
  }

  std::vector<int> expected;
  std::vector<int> found;
  std::size_t received = 0;
  while (const auto left = pipe.try_receive()) ledger::enter(found, *left);
  for (std::size_t index = 0; index < threads; ++index) {
    expected.insert(expected.end(), made[index].begin(), made[index].end());
    found.insert(found.end(), books[index].received.begin(), books[index].received.end());
    found.insert(found.end(), books[index].kept.begin(), books[index].kept.end());
    received += books[index].received.size();
  }
  std::ranges::sort(expected);
  std::ranges::sort(found);
  INFO("seed " << seed);
  REQUIRE(found == expected);
  REQUIRE(pool.available() == pool.capacity());
  REQUIRE(permits_left == std::vector<std::size_t>(threads, 1));
  return received;
}

}  // namespace

TEST_CASE(
    "cancelled at any moment, each task ends once, none outlives its scope, and no frame leaks") {
  int runs = 0;
  for (std::uint32_t seed = 0; seed < 120; ++seed) {
    const random_program program(seed);
    const std::optional<std::uint64_t> schedule =
        seed % 2 == 0 ? std::nullopt : std::optional(seed);
    const int moments = program.run(-1, schedule).moments;
    for (int moment = -1; moment < moments; ++moment, ++runs) {
      INFO("seed " << seed << ", cancelled at moment " << moment);
      const random_program::report seen = program.run(moment, schedule);
      REQUIRE(seen.begun > 0);
      REQUIRE(seen.ended == seen.begun);
      REQUIRE(seen.begun_twice == 0);
      REQUIRE(seen.orphans == 0);
      REQUIRE(seen.leaked_frames == 0);
      REQUIRE(seen.leaked_buffers == 0);
      REQUIRE(seen.items_unaccounted == 0);
    }
  }
  CHECK(runs > 2000);
}

TEST_CASE(
    "under random cancellation, timeouts and closes, every item, permit and buffer ends up in one "
    "place") {
  std::size_t received = 0;
  SECTION("on one thread") {
    for (std::uint32_t seed = 0; seed < 150; ++seed) {
      received += check_conservation<channel<unique_buffer>>(seed, 1);
      received += check_conservation<shared_channel<unique_buffer>>(seed, 1);
    }
  }
  SECTION("across threads") {
    for (std::uint32_t seed = 0; seed < 100; ++seed)
      received += check_conservation<shared_channel<unique_buffer>>(seed, 3);
  }
  CHECK(received > 0);
}

}  // namespace orrery::testing
