// Transfers, leases, the buffered reader and the capability. Most run once plain and once in TLS.
#include <poll.h>
#include <sys/socket.h>

#include <csignal>

#include "network.hpp"

namespace orrery::testing {
namespace {

// A request and its response in one slot, on whatever kind of stream it is given.
class shout final : public transport_operation<std::string> {
 public:
  shout(stream& over, std::string request)
      : operation(over), request_(std::move(request)), reply_(request_.size(), ' ') {}

  [[nodiscard]] const char* label() const noexcept override { return "shout"; }

 private:
  void advance() override {
    if (try_lease_both() && try_send_all(request_, sent_) && try_receive_exactly(reply_, received_))
      succeed(std::move(reply_));
  }

  std::string request_;
  std::string reply_;
  std::size_t sent_ = 0;
  std::size_t received_ = 0;
};

// The same, of two hidden children.
class ask final : public composite<std::string> {
 public:
  explicit ask(stream& over) : over_(&over) {}

  [[nodiscard]] const char* label() const noexcept override { return "ask"; }

 private:
  void advance(wake why) override {
    if (why == wake::start) return continue_after(request_, over_->send_all("ping"));
    if (!request_.is_empty()) {
      request_.finish();
      return continue_after(response_, over_->receive_exactly(reply_));
    }
    response_.finish();
    succeed(reply_);
  }

  stream* over_;
  std::string reply_ = "....";
  child<decltype(over_->send_all("ping"))> request_;
  child<decltype(over_->receive_exactly(reply_))> response_;
};

task<> echo_to_end(stream& peer) {
  std::array<char, 512> room{};
  while (const std::size_t size = co_await peer.receive(room))
    co_await peer.send_all(std::span(room).first(size));
}

template <class Body>
void on_both_transports(Body body) {
  for (const bool is_secure : {false, true}) {
    INFO((is_secure ? "in TLS" : "plain"));
    simulate([&]() -> task<> {
      auto [near, far] = co_await connection_pair(is_secure);
      co_await body(near, far);
    });
  }
}

}  // namespace

TEST_CASE("after a half-close the peer reads to the end, and can still answer") {
  on_both_transports([](stream& near, stream& far) -> task<> {
    const auto speak = [](stream& out, std::string text) -> task<> {
      co_await out.send_all(text);
      co_await out.shutdown_send();
    };
    const auto [spoken, heard] = co_await when_all(speak(near, flood()), receive_to_end(far));
    CHECK((heard == flood()));
    CHECK_AWAITED(error_of(near.send_all("more")), std::errc::broken_pipe);
    co_await speak(far, "thanks");
    CHECK_AWAITED(receive_to_end(near), "thanks");
    CHECK_AWAITED(is_at_end(near), true);
  });
}

TEST_CASE("two send_all never interleave, while a receive runs beside them") {
  on_both_transports([](stream& near, stream& far) -> task<> {
    const std::string expected = flood('a') + flood('A') + "end";
    const auto answer = [&]() -> task<> {
      const std::string heard = co_await receive_text(far, expected.size());
      co_await far.send_all(heard == expected ? "whole" : "mixed");
    };
    const auto all = co_await when_all(receive_text(near, 5), near.send_all(flood('a')),
                                       near.send_all(flood('A')), near.send_all("end"), answer());
    CHECK(std::get<0>(all) == "whole");
  });
}

TEST_CASE("both ends can flood each other at once") {
  on_both_transports([](stream& near, stream& far) -> task<> {
    const std::size_t size = flood().size();
    const auto all = co_await when_all(receive_text(near, size), receive_text(far, size),
                                       near.send_all(flood('a')), far.send_all(flood('A')));
    CHECK((std::get<0>(all) == flood('A') && std::get<1>(all) == flood('a')));
  });
}

TEST_CASE("a lease is released when its operation ends, before finish, and goes in order") {
  on_both_transports([](stream& near, stream& far) -> task<> {
    std::array<std::array<char, 1>, 3> rooms{};
    completion_set<3> set;
    auto first = set.start(near.receive(rooms[0]));
    auto second = set.start(near.receive(rooms[1]));
    auto third = set.start(near.receive(rooms[2]));
    second.cancel();
    CHECK(second.outcome() == outcome::cancelled);
    co_await far.send_all("ab");
    co_await set.wait_all();
    CHECK(std::string{rooms[0][0], rooms[2][0]} == "ab");
  });
}

TEST_CASE("one deadline spans the wait for a lease, and a send that never began breaks nothing") {
  on_both_transports([](stream& near, stream& far) -> task<> {
    completion_set<2> set;
    auto slow = set.start(near.send_all(flood()));
    auto queued = set.start(with_timeout(1s, near.send_all("late")));
    co_await set.wait_some();
    CHECK(elapsed() == 1000);
    CHECK(queued->transferred() == 0);
    CHECK(queued.finish_as_result().error() == std::errc::timed_out);
    const auto all =
        co_await when_all(receive_text(far, flood().size() + 4), near.send_all("next"));
    CHECK(std::get<0>(all).ends_with("next"));
  });
}

TEST_CASE("a send_all that is cut short says how far it came, and breaks that direction alone") {
  on_both_transports([](stream& near, stream& far) -> task<> {
    auto cut = with_timeout(1s, near.send_all(flood()));
    CHECK_AWAITED(error_of_kept(cut), std::errc::timed_out);
    REQUIRE((cut.transferred() > 0 && cut.transferred() < flood().size()));
    const std::string arrived = co_await receive_text(far, cut.transferred());
    CHECK(flood().starts_with(arrived));

    CHECK_AWAITED(error_of(near.send("next")), errc::half_sent);
    CHECK_AWAITED(error_of(near.shutdown_send()), errc::half_sent);
    CHECK_AWAITED(error_of(with_timeout(1s, receive_text(far, 1))), std::errc::timed_out);
    co_await far.send_all("back");
    CHECK_AWAITED(receive_text(near, 4), "back");
  });
}

TEST_CASE(
    "a send that is cancelled with a TLS record half sent breaks the direction, and a plain one "
    "does not") {
  on_both_transports([](stream& near, stream& far) -> task<> {
    std::size_t sent = 0;
    for (;;) {
      auto some = co_await as_result(with_timeout(1s, near.send(flood('a', 10'000))));
      if (!some) break;
      sent += some.value();
    }
    co_await receive_text(far, sent);
    CHECK_AWAITED(error_of(near.send("x")), near.tls() ? errc::half_sent : std::error_code());
  });
}

TEST_CASE("receive_exactly says how much came when it is cancelled, and tells a cut from an end") {
  on_both_transports([](stream& near, stream& far) -> task<> {
    std::string room(8, '.');
    completion_set<1> set;
    auto partial = set.start(near.receive_exactly(room));
    co_await far.send_all("abc");
    co_await sleep_for(1s);
    partial.cancel();
    CHECK((partial.outcome() == outcome::cancelled && partial->transferred() == 3 &&
           room == "abc....."));

    co_await near.receive_exactly(mutable_bytes());
    co_await far.send_all("d");
    co_await far.shutdown_send();
    CHECK_AWAITED(error_of(near.receive_exactly(room)), errc::truncated);
    CHECK_AWAITED(error_of(near.receive_exactly(room)), errc::closed);
  });
}

TEST_CASE(
    "bytes that arrive as their receive times out are delivered, and a zero timeout is one poll") {
  run([]() -> task<> {
    auto [near, far] = co_await tcp_pair();
    std::array<char, 8> room{};
    CHECK_AWAITED(error_of(with_timeout(0s, near.receive(room))), std::errc::timed_out);
    co_await far.send_all("abc");
    ::pollfd arrival{near.native_handle(), POLLIN, 0};
    REQUIRE(::poll(&arrival, 1, -1) == 1);  // they are there, and the scheduler has not heard
    CHECK_AWAITED(with_timeout(0s, near.receive(room)), 3U);
  });
}

TEST_CASE("a receive that is short is followed by the end, or by what came after urgent data") {
  run([]() -> task<> {
    auto [near, far] = co_await tcp_pair();
    completion_set<1> set;
    std::array<char, 64> room{};
    auto first = set.start(near.receive(room));
    co_await far.send_all("ab");
    REQUIRE(::send(far.native_handle(), "!", 1, MSG_OOB) == 1);
    co_await far.send_all("cd");
    co_await set.wait_all();
    CHECK(first.finish() == 2);
    CHECK_AWAITED(receive_text(near, 2), "cd");

    auto [last, closing] = co_await tcp_pair();
    auto pending = set.start(last.receive(room));
    co_await closing.send_all("bye");
    closing.close();
    co_await set.wait_all();
    CHECK(pending.finish() == 3);
    CHECK_AWAITED(last.receive(room), 0U);
  });
}

TEST_CASE("a dead peer is an error code and no SIGPIPE, whose disposition is left alone") {
  on_both_transports([](stream& near, stream& far) -> task<> {
    far.close();
    CHECK_AWAITED(error_of(near.send_all("anyone?")), std::errc::broken_pipe);
    CHECK_AWAITED(error_of(near.send_all("hello?")), std::errc::broken_pipe);
  });
  run([]() -> task<> {
    auto [near, far] = co_await tcp_pair();
    far.abort();
    CHECK_AWAITED(error_of(receive_text(near, 1)), std::errc::connection_reset);
  });
  struct sigaction disposition{};
  ::sigaction(SIGPIPE, nullptr, &disposition);
  CHECK(disposition.sa_handler == SIG_DFL);
}

TEST_CASE("a close from another task wakes and drains holders and queuers alike") {
  on_both_transports([](stream& near, stream& /*far*/) -> task<> {
    const auto close_soon = [&]() -> task<> {
      co_await sleep_for(1s);
      near.close();
    };
    const auto [reader, queued_reader, writer, queued_writer, closed] = co_await when_all(
        error_of(receive_text(near, 1)), error_of(receive_text(near, 1)),
        error_of(near.send_all(flood())), error_of(near.send_all("x")), close_soon());
    for (const std::error_code each : {reader, queued_reader, writer, queued_writer})
      CHECK(each == errc::closed);
    CHECK(elapsed() == 1000);
  });
}

TEST_CASE(
    "an operation that outlives its socket never touches the descriptor that takes its number") {
  simulate([]() -> task<> {
    std::optional old(socket_pair());
    const int number = old->first.native_handle();
    auto stale = old->first.send_all("stale");
    old.reset();
    auto [near, far] = socket_pair();
    REQUIRE(near.native_handle() == number);
    CHECK_AWAITED(error_of(std::move(stale)), errc::closed);
    CHECK_AWAITED(error_of(with_timeout(1s, receive_text(far, 1))), std::errc::timed_out);
  });
}

TEST_CASE("shutdown is bounded, closes however it ends, and takes nothing from a pending receive") {
  on_both_transports([](stream& near, stream& /*far*/) -> task<> {
    CHECK_AWAITED(error_of(near.shutdown(2s)), std::errc::timed_out);
    CHECK((elapsed() == 2000 && !near.is_open()));
  });
  on_both_transports([](stream& near, stream& far) -> task<> {
    const auto last_word = [&]() -> task<> {
      co_await receive_to_end(far);
      co_await far.send_all("goodbye");
      co_await far.shutdown();
    };
    std::string heard(7, ' ');
    co_await when_all(near.receive_exactly(heard), near.shutdown(), last_word());
    CHECK(heard == "goodbye");
    CHECK((elapsed() == 0 && !near.is_open() && !far.is_open()));
  });
}

TEST_CASE("a unique_buffer is vacant while a transfer has it, and comes back however that ends") {
  on_both_transports([](stream& near, stream& far) -> task<> {
    buffer_pool pool(8, 2);
    unique_buffer out = pool.try_acquire();
    unique_buffer in = pool.try_acquire();
    out.assign("hello");
    completion_set<2> set;
    auto received = set.start(near.receive(in));
    auto sent = set.start(far.send_all(out));
    CHECK((in.is_vacant() && out.is_vacant()));
    co_await set.wait_all();
    sent.finish(out);
    CHECK(received.finish(in) == 5);
    CHECK((in.text() == "hello" && out.text() == "hello"));

    // Awaited, it goes back to the handle. Its size says how much receive_exactly is to get.
    co_await far.send_all(out);
    in.resize(3);
    co_await near.receive_exactly(in);
    CHECK(in.text() == "hel");
    in.resize(8);
    CHECK_AWAITED(error_of(with_timeout(1s, near.receive_exactly(in))), std::errc::timed_out);
    CHECK(in.text() == "lo");

    {
      auto abandoned = set.start(near.receive(in));
    }
    CHECK(pool.available() == 1);
    CHECK_CONTAINS(message_thrown_by([&] { static_cast<void>(near.receive(in)); }), "vacant");

    far.close();
    auto failed = set.start(far.send_all(out));
    CHECK(code_thrown_by([&] { failed.finish(out); }) == errc::closed);
    CHECK(out.text() == "hello");
  });
}

TEST_CASE("a temporary that is sent from a set is kept until it has gone") {
  on_both_transports([](stream& near, stream& far) -> task<> {
    completion_set<3> set;
    auto large = set.start(near.send_all(flood()));
    auto small = set.start(near.send_all(std::string("short")));
    auto bytes = set.start(near.send_all(std::vector<char>{'!'}));
    const std::string heard = co_await receive_text(far, flood().size() + 6);
    CHECK((heard == flood() + "short!"));
  });
}

TEST_CASE("an error names its operation and its socket") {
  auto [near, far] = socket_pair();
  near.set_name("line");
  far.close();
  const std::string message = simulate(message_of(near.send_all("x")));
  CHECK_CONTAINS(message, "send_all on socket \"line\" (stream_test.cpp:");
  CHECK(message.ends_with(": Broken pipe"));
}

TEST_CASE("a receive with no room, and a socket that was moved from, each get a message") {
  simulate([]() -> task<> {
    auto [near, far] = socket_pair();
    std::string empty;
    const std::string message = co_await message_of(near.receive(empty));
    CHECK_CONTAINS(message, "needs a size first");
    const connection owner(std::move(near));
    CHECK_CONTAINS(message_thrown_by([&near] { static_cast<void>(near.send("x")); }), "moved from");
  });
}

TEST_CASE(
    "the capability drives a plain or a TLS transport in one slot, and requests don't cross") {
  on_both_transports([](stream& near, stream& far) -> task<> {
    const auto requests = [&]() -> task<> {
      completion_set<1> one;
      auto first = one.start(with_timeout(1s, shout(near, flood('a', 5000))));
      CHECK_AWAITED(shout(near, "second"), "second");
      CHECK((first.finish() == flood('a', 5000)));
      co_await near.shutdown_send();
    };
    co_await when_all(requests(), echo_to_end(far));
  });
}

TEST_CASE("a request and then a response, as hidden children, need two slots in all") {
  on_both_transports([](stream& near, stream& far) -> task<> {
    completion_set<2> set;
    auto asked = set.start(ask(near));
    CHECK_AWAITED(receive_text(far, 4), "ping");
    co_await far.send_all("pong");
    const batch ended = co_await set.wait_some();
    CHECK(ended.size() == 1);
    CHECK(asked.finish() == "pong");
  });
}

TEST_CASE("a reader gives lines and pieces however they were split, and a timeout loses nothing") {
  on_both_transports([](stream& near, stream& far) -> task<> {
    buffered_reader reader(near);
    std::string piece;
    co_await far.send_all("one\r\n\ntw");
    for (const char* expected : {"one", ""}) {
      CHECK_AWAITED(reader.read_line(piece), true);
      CHECK(piece == expected);
    }
    CHECK_AWAITED(error_of(with_timeout(1s, reader.read_until("<>", piece))), std::errc::timed_out);
    const auto drip = [&](std::string text) -> task<> {
      for (const char each : text) {
        co_await sleep_for(1s);
        co_await far.send_all(std::string(1, each));
      }
    };
    co_await when_all(reader.read_until("<>", piece), drip("o<<>ab"));
    CHECK(piece == "two<");

    co_await far.send_all("c\nbody");
    co_await reader.read_line(piece);
    co_await far.send_all(" and tail");
    co_await far.shutdown_send();
    std::string room(8, ' ');
    co_await reader.read_exactly(room);
    CHECK(room == "body and");
    CHECK_AWAITED(error_of(reader.read_line(piece)), errc::truncated);
    CHECK(reader.buffered() == " tail");
    CHECK_AWAITED(reader.read_some(room), 5U);
    CHECK_AWAITED(reader.read_line(piece), false);
  });
}

TEST_CASE(
    "a reader takes a line of exactly its limit, and refuses a longer one without waiting for its "
    "end") {
  on_both_transports([](stream& near, stream& far) -> task<> {
    buffered_reader reader(near, 10'000);
    std::string line;
    co_await far.send_all(std::string(10'000, 'x') + "\r");
    CHECK_AWAITED(error_of(with_timeout(1s, reader.read_line(line))), std::errc::timed_out);
    co_await far.send_all("\n" + std::string(10'001, 'y'));
    CHECK_AWAITED(reader.read_line(line), true);
    CHECK(line.size() == 10'000);
    CHECK_AWAITED(error_of(reader.read_line(line)), errc::too_long);
  });
}

TEST_CASE(
    "two transfers can't share a unique_buffer, and one that gets nothing leaves it as it was") {
  on_both_transports([](stream& near, stream& /*far*/) -> task<> {
    buffer_pool pool(8, 1);
    unique_buffer buffer = pool.try_acquire();
    buffer.assign("abc");
    const std::string message =
        co_await message_of(when_all(near.receive(buffer), near.send_all(buffer)));
    CHECK_CONTAINS(message, "vacant");
    CHECK_AWAITED(error_of(with_timeout(1s, near.receive_exactly(buffer))), std::errc::timed_out);
    CHECK(buffer.text() == "abc");
  });
}

TEST_CASE(
    "a protocol may repeat its send from another address, and a close ends even a clash over "
    "leases") {
  class careless final : public transport_operation<> {
   public:
    explicit careless(stream& over) : operation(over) {}
    [[nodiscard]] const char* label() const noexcept override { return "careless"; }

   private:
    void advance() override {
      copies_.push_back(flood('a', 400'000));
      if (try_send_all(copies_.back(), sent_) && try_receive(copies_.back())) succeed();
    }

    std::vector<std::string> copies_;
    std::size_t sent_ = 0;
  };
  on_both_transports([](stream& near, stream& far) -> task<> {
    completion_set<2> set;
    auto first = set.start(careless(near));
    auto second = set.start(shout(near, "x"));
    const std::string heard = co_await receive_text(far, 400'000);
    CHECK((heard == flood('a', 400'000)));
    co_await sleep_for(1s);
    near.close();
    co_await set.wait_all();
    CHECK(first.finish_as_result().error() == errc::closed);
    CHECK(second.finish_as_result().error() == errc::closed);
  });
}

TEST_CASE("a shutdown that the peer answers with a reset has failed") {
  const bool is_secure = GENERATE(false, true);
  run([&]() -> task<> {
    auto [near, far] = co_await tcp_pair();
    connection client(std::move(near));
    connection server(std::move(far));
    if (is_secure)
      co_await when_all(client.upgrade(pki().trusting, "localhost"), server.upgrade(pki().serving));
    co_await client.send_all("never read");
    completion_set<1> set;
    auto leaving = set.start(client.shutdown(1h));
    server.abort();
    co_await set.wait_all();
    CHECK(leaving.outcome() == outcome::failed);
  });
}

}  // namespace orrery::testing
