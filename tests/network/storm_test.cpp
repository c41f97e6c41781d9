// Many connections, and everything going wrong on them: nothing may be left behind.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <random>

#include "network.hpp"

namespace orrery::testing {
namespace {

class headcount {
 public:
  explicit headcount(int& alive) noexcept : alive_(&++alive) {}
  headcount(const headcount&) = delete;
  headcount& operator=(const headcount&) = delete;
  ~headcount() { --*alive_; }

 private:
  int* alive_;
};

// A buffer is taken only once there is something to read, so a few serve thousands.
task<> echo_through(connection& client, buffer_pool& pool) {
  for (std::array<char, 1> first{}; co_await client.receive(first) > 0;) {
    unique_buffer buffer = co_await pool.acquire();
    buffer.assign({first.data(), 1});
    co_await client.send_all(buffer);
  }
}

// In a process of its own, since both ends of 10,000 connections are more descriptors than many
// systems allow to one. It makes system calls only, as the child of a program with threads must.
[[noreturn]] void be_a_crowd(const address& server, std::span<int> sockets, int cue) {
  const auto require = [](bool holds) {
    if (!holds) ::_exit(1);
  };
  char byte = 'x';
  for (int& each : sockets) {
    each = ::socket(AF_INET, SOCK_STREAM, 0);
    require(::connect(each, server.native(), server.native_size()) == 0);
    require(::write(each, &byte, 1) == 1 && ::read(each, &byte, 1) == 1);
  }
  require(::write(cue, &byte, 1) == 1 && ::read(cue, &byte, 1) == 1);
  std::minstd_rand random(5);
  for (const int each : sockets) {
    const auto fate = random() % 4;
    const linger reset{1, 0};
    if (fate != 3) require(::write(each, "abc", 3) == 3);
    if (fate == 0) ::setsockopt(each, SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
    if (fate <= 1) ::close(each);
  }
  require(::write(cue, &byte, 1) == 1);
  ::_exit(::read(cue, &byte, 1) == 1 ? 0 : 1);  // the other half stall until the server has stopped
}

// Both ends of many conversations, each of which may be cut off at any point by either.
class squall {
 public:
  explicit squall(std::uint32_t seed) : random_(seed) {}

  task<> blow(scope& all) {
    all.spawn(&squall::admit, this, std::ref(all));
    for (int count = 0; count < 60; ++count) {
      all.spawn(&squall::survive, this, cut_at_random(visit(random_() % 3 == 0)));
      co_await turns(random_() % 8);
    }
    co_await turns(random_() % 300);
    if (random_() % 2 == 0) door_.close();
    co_await turns(random_() % 20);
    all.request_stop();
  }

  int alive = 0;
  int whole = 0;
  int broken = 0;
  buffer_pool pool{20'000, 16};
  connection_manager manager{24};

 private:
  static task<> turns(std::size_t count) {
    while (count-- > 0) co_await yield();
  }

  task<> cut_at_random(task<> work) { co_await race(std::move(work), turns(random_() % 200)); }

  task<> survive(task<> work) {
    const headcount counted(alive);
    try {
      co_await work;
    } catch (const std::system_error&) {
      ++broken;
    }
  }

  task<> admit(scope& all) {
    for (;;) {
      auto client = co_await as_result(
          with_timeout(std::chrono::microseconds(random_() % 500), manager.accept(door_)));
      if (client.error() == errc::closed) co_return;
      if (client.error() != std::errc::timed_out)
        all.spawn(&squall::survive, this, cut_at_random(serve(std::move(client).value())));
    }
  }

  task<> serve(connection client) {
    const std::string kind = co_await receive_text(client, 1);
    if (kind == "S") co_await client.upgrade(pki().serving);
    unique_buffer buffer = co_await pool.acquire();
    while (co_await client.receive(buffer) > 0) {
      if (random_() % 40 == 0) client.abort();
      if (random_() % 40 == 0) co_await sleep_for(1h);
      co_await client.send_all(buffer);
    }
    co_await client.shutdown();
  }

  task<> visit(bool is_secure) {
    connection server(co_await connect(where_));
    co_await server.send_all(is_secure ? "S" : "P");
    if (is_secure) co_await server.upgrade(pki().trusting, "localhost");
    const std::string message = flood('a', 1 + random_() % 100'000);
    std::string reply(message.size(), ' ');
    completion_set<2> set;
    auto sent = set.start(server.send_all(message));
    auto received = set.start(server.receive_exactly(reply));
    co_await turns(random_() % 5);
    if (random_() % 8 == 0) server.abort();
    if (random_() % 8 == 0) co_return;  // which abandons both
    co_await set.wait_all();
    REQUIRE(message.starts_with(std::string_view(reply).substr(0, received->transferred())));
    received.finish();
    ++whole;
    co_await server.shutdown();
  }

  std::mt19937 random_;
  listener door_{address::loopback()};
  address where_ = door_.local_address();
};

}  // namespace

TEST_CASE(
    "10,000 connections at once, then resets, stalls and a cancellation, leave nothing behind") {
  constexpr int crowd = 10'000;
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  INFO("this needs `ulimit -Hn` above 10,100");
  REQUIRE((limit.rlim_max > crowd + 100 && ::setrlimit(RLIMIT_NOFILE, &limit) == 0));

  const auto descriptors = open_descriptors();
  buffer_pool pool(64, 32);
  connection_manager manager(crowd + 1);
  int alive = 0;
  pid_t child = 0;
  {
    listener door(address::loopback());
    auto [cue, childs_cue] = socket_pair();
    std::vector<int> sockets(crowd);
    const address where = door.local_address();
    ::fcntl(childs_cue.native_handle(), F_SETFL, 0);
    child = ::fork();
    if (child == 0) {
      ::close(cue.native_handle());
      be_a_crowd(where, sockets, childs_cue.native_handle());
    }
    childs_cue.close();

    const auto serve = [&](connection client) -> task<> {
      const headcount counted(alive);
      static_cast<void>(co_await as_result(echo_through(client, pool)));
    };
    const auto admit = [&](scope& clients) -> task<> {
      for (;;) clients.spawn(serve(co_await manager.accept(door)));
    };
    run(with_scope([&](scope& clients) -> task<> {
      clients.spawn(admit(clients));
      co_await receive_text(cue, 1);
      CHECK(alive == crowd);
      co_await cue.send_all("!");
      co_await receive_text(cue, 1);
      CHECK(alive > crowd / 3);
      clients.request_stop();
    }));
    run(cue.send_all("!"));
  }
  int status = -1;
  ::waitpid(child, &status, 0);
  CHECK(status == 0);
  CHECK((alive == 0 && manager.size() == 0 && pool.available() == pool.capacity()));
  CHECK(open_descriptors() == descriptors);
}

TEST_CASE(
    "random resets, stalls and cancellations at every stage, plain and in TLS, leave nothing "
    "behind") {
  const auto descriptors = open_descriptors();
  int whole = 0;
  int broken = 0;
  for (std::uint32_t seed = 0; seed < 12; ++seed) {
    INFO("seed " << seed);
    squall weather(seed);
    run(with_scope([&](scope& all) { return weather.blow(all); }), {.seed = seed});
    REQUIRE((weather.alive == 0 && weather.manager.size() == 0 && weather.pool.available() == 16));
    whole += weather.whole;
    broken += weather.broken;
  }
  CHECK(open_descriptors() == descriptors);
  CHECK(whole > 20);
  CHECK(broken > 20);
}

}  // namespace orrery::testing
