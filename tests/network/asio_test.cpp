// use_operation, on Asio's own timers, sockets and threads.
#include <utility>

#include <asio/ip/tcp.hpp>
#include <asio/post.hpp>
#include <asio/read.hpp>
#include <asio/steady_timer.hpp>
#include <asio/thread_pool.hpp>
#include <asio/write.hpp>
#include <orrery/io/asio.hpp>
#include <thread>

#include "network.hpp"
#include "replay/traces.hpp"

namespace orrery::testing {

using asio::ip::tcp;

TEST_CASE("an Asio call gives its value or throws its error, beside our own sockets and timers") {
  run([]() -> task<> {
    tcp::acceptor door(asio_context(), {asio::ip::address_v4::loopback(), 0});
    auto [theirs, ours] = co_await when_all(
        door.async_accept(use_operation), connect(address::loopback(door.local_endpoint().port())));
    const std::string message = flood();
    const auto [written, heard] =
        co_await when_all(asio::async_write(theirs, asio::buffer(message), use_operation),
                          receive_text(ours, message.size()));
    CHECK((written == message.size() && heard == message));

    co_await sleep_for(1ms);
    ours.abort();
    std::array<char, 1> room{};
    CHECK_AWAITED(error_of(theirs.async_read_some(asio::buffer(room), use_operation)),
                  std::errc::connection_reset);
  });
}

TEST_CASE(
    "an Asio call is cancelled and drained like any other, and says how many bytes it had moved") {
  run([]() -> task<> {
    asio::steady_timer timer(asio_context(), 1h);
    CHECK_AWAITED(error_of(with_timeout(1ms, timer.async_wait(use_operation))),
                  std::errc::timed_out);

    tcp::acceptor door(asio_context(), {asio::ip::address_v4::loopback(), 0});
    stream_socket ours = co_await connect(address::loopback(door.local_endpoint().port()));
    tcp::socket theirs = co_await door.async_accept(use_operation);
    co_await ours.send_all("abc");
    co_await theirs.async_wait(tcp::socket::wait_read, use_operation);
    std::array<char, 10> room{};
    auto reading = with_timeout(0s, asio::async_read(theirs, asio::buffer(room), use_operation));
    CHECK_AWAITED(error_of_kept(reading), std::errc::timed_out);
    CHECK(reading.transferred() == 3);
  });
}

TEST_CASE("an Asio call that another thread completes resumes its task at home") {
  asio::thread_pool elsewhere(1);
  run([&]() -> task<> {
    const std::thread::id home = std::this_thread::get_id();
    asio::steady_timer timer(elsewhere, 1ms);
    co_await timer.async_wait(use_operation);
    co_await offload([] {});
    co_await asio::post(elsewhere, use_operation);
    CHECK(std::this_thread::get_id() == home);
  });
}

TEST_CASE("an Asio call whose context is destroyed fails with closed, and does not hang") {
  run([]() -> task<> {
    std::optional<asio::io_context> doomed(std::in_place);
    const auto destroy = [&]() -> task<> {
      co_await yield();
      doomed.reset();
    };
    const auto [error, done] =
        co_await when_all(error_of(asio::post(*doomed, use_operation)), destroy());
    CHECK(error == errc::closed);
  });
}

TEST_CASE("an Asio call enters a set through a future, and is seen in the trace") {
  const std::string story = story_of(recording_of([] {
    run(with_scope([](scope& calls) -> task<> {
      auto& timer = calls.make<asio::steady_timer>(asio_context(), 1ms);
      completion_set<1> set;
      static_assert(!decltype(timer.async_wait(use_operation))::fits_in_a_slot);
      auto rung = set.start(calls.spawn_future(timer.async_wait(use_operation)));
      co_await set.wait_all();
      rung.finish();
    }));
  }));
  CHECK_CONTAINS(story, "to wait for an Asio call");
}

TEST_CASE("an Asio call can be cancelled just after its context has gone") {
  run(with_scope([](scope& calls) -> task<> {
    auto doomed = std::make_unique<asio::io_context>();
    auto timer = std::make_unique<asio::steady_timer>(*doomed, 1h);
    auto waited = calls.spawn_future(timer->async_wait(use_operation));
    co_await yield();
    timer.reset();
    doomed.reset();
    calls.request_stop();
    CHECK_AWAITED(shield(error_of(std::move(waited))), errc::closed);
  }));
}

}  // namespace orrery::testing
