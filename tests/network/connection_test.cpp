// The manager's limit, and the upgrade to TLS.
#include "network.hpp"

namespace orrery::testing {

TEST_CASE("a manager caps live connections, and a close lets the next one in") {
  run([]() -> task<> {
    listener door(address::loopback());
    std::optional<connection_manager> manager(std::in_place, 2);
    std::array<stream_socket, 3> clients;
    for (stream_socket& each : clients) each = co_await connect(door.local_address());
    connection first = co_await manager->accept(door);
    const connection second = co_await manager->accept(door);
    CHECK(manager->size() == 2);
    CHECK_AWAITED(error_of(with_timeout(1ms, manager->accept(door))), std::errc::timed_out);
    CHECK_AWAITED(error_of(with_timeout(1ms, manager->connect(door.local_address()))),
                  std::errc::timed_out);

    completion_set<2> set;
    auto third = set.start(manager->accept(door));
    manager.reset();  // its connections and operations may outlive it
    first.close();
    co_await set.wait_all();
    CHECK(third.finish().peer_address() == clients[2].local_address());
  });
}

TEST_CASE(
    "a place is free again as soon as its accept or connect has failed, been cancelled or "
    "abandoned") {
  run([]() -> task<> {
    listener door(address::loopback());
    auto [near, far] = co_await tcp_pair();
    connection_manager manager(1);
    completion_set<4> set;
    auto refused = set.start(manager.connect(near.local_address()));
    co_await set.wait_all();
    CHECK((refused.outcome() == outcome::failed && manager.size() == 0));

    auto waiting = set.start(manager.accept(door));
    co_await yield();
    CHECK(manager.size() == 1);
    co_await set.drain();
    CHECK(manager.size() == 0);
    refused.consume();
    waiting.consume();
    {
      auto unwanted = set.start(manager.connect("127.0.0.1", door.local_address().port()));
      co_await set.wait_all();
      CHECK((unwanted.outcome() == outcome::succeeded && manager.size() == 1));
    }
    CHECK(manager.size() == 0);
  });
}

TEST_CASE(
    "a plain connection upgrades in place: what was started before goes in the clear, and the rest "
    "in TLS") {
  simulate([]() -> task<> {
    auto [client, server] = co_await connection_pair(false);
    const auto serve = [](connection& peer) -> task<> {
      const std::string plain = co_await receive_text(peer, flood().size());
      CHECK((plain == flood() && !peer.tls()));
      co_await peer.upgrade(pki().serving);
      CHECK_AWAITED(receive_text(peer, 6), "secret");
      co_await peer.send_all("ok");
    };
    const int descriptor = client.native_handle();
    std::string reply(2, ' ');
    co_await when_all(client.send_all(flood()), client.upgrade(pki().trusting, "localhost"),
                      client.receive_exactly(reply), client.send_all("secret"), serve(server));
    CHECK(reply == "ok");
    CHECK(client.native_handle() == descriptor);
    CHECK(client.tls()->peer == "CN=localhost");
  });
}

TEST_CASE(
    "an upgrade that fails, times out or is cancelled in the queue closes, and nothing follows in "
    "the clear") {
  const std::string how = GENERATE("garbage", "silence", "queued");
  simulate([&]() -> task<> {
    auto [client, server] = co_await connection_pair(false);
    std::array<char, 1> room{};
    completion_set<3> set;
    started<decltype(client.receive(room))> earlier;
    if (how == "queued") set.start(earlier, client.receive(room));
    auto upgrade = set.start(with_timeout(1s, client.upgrade(pki().trusting, "localhost")));
    auto secret = set.start(client.send_all("secret"));
    if (how == "garbage") co_await server.send_all("HTTP/1.1 400 Bad Request\r\n\r\n");
    co_await set.wait_all();
    const result<> upgraded = upgrade.finish_as_result();
    CHECK(upgraded.error() ==
          (how == "garbage" ? errc::tls_failed : make_error_code(std::errc::timed_out)));
    CHECK(secret.finish_as_result().error() == errc::closed);
    CHECK_FALSE(client.is_open());
    std::string seen(4096, ' ');
    const auto count = co_await as_result(server.receive(seen));
    CHECK(seen.find("secret") == std::string::npos);
  });
}

TEST_CASE("bytes that a reader took in the clear are not passed off as having come through TLS") {
  simulate([]() -> task<> {
    auto [client, server] = co_await connection_pair(false);
    co_await client.send_all("STARTTLS\nDELETE everything\n");
    buffered_reader reader(server);
    std::string line;
    co_await reader.read_line(line);
    co_await when_all(client.upgrade(pki().trusting, "localhost"), server.upgrade(pki().serving));
    const std::string message = co_await message_of(reader.read_line(line));
    CHECK_CONTAINS(message, "came in the clear");
    CHECK(line == "STARTTLS");
  });
}

TEST_CASE("an upgrade closes the connection in a task that was told to stop, and for a bad host") {
  auto ends = simulate(connection_pair(false));
  simulate_stopped_after(0s, [](connection& client) -> task<> {
    co_await client.upgrade(pki().trusting, "localhost");
  }(ends.first));
  CHECK_FALSE(ends.first.is_open());
  CHECK(simulate(error_of(ends.second.upgrade(pki().trusting, ".test"))) == errc::tls_failed);
  CHECK_FALSE(ends.second.is_open());
}

TEST_CASE("closing the listener wakes an accept that waits for a place") {
  run([]() -> task<> {
    listener door(address::loopback());
    connection_manager manager(1);
    const connection only = co_await manager.connect(door.local_address());
    completion_set<2> set;
    auto waiting = set.start(manager.accept(door));
    door.close();
    co_await set.wait_all();
    CHECK(waiting.finish_as_result().error() == errc::closed);
    CHECK(manager.size() == 1);
  });
}

}  // namespace orrery::testing
