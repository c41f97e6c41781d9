// What a trace says of sockets, leases and handshakes, and what it must not hold.
#include "network.hpp"
#include "replay/snapshots.hpp"
#include "replay/traces.hpp"

namespace orrery::testing {
namespace {

task<> tell(stream& out, std::string text) {
  co_await out.send_all(text);
}

task<> crowded_connection() {
  auto [client, server] = co_await connection_pair(false);
  client.set_name("line");
  co_await when_all(client.upgrade(pki().trusting, "localhost"), server.upgrade(pki().serving));
  const auto listen_late = [](stream& in) -> task<> {
    co_await sleep_for(1s);
    co_await receive_text(in, flood().size() + 10);
  };
  co_await when_all(tell(client, flood()).named("first"),
                    tell(client, "top secret").named("second"), listen_late(server));
  static_cast<void>(co_await as_result(with_timeout(1s, client.send_all(flood()))));
  co_await server.shutdown_send();
}

}  // namespace

TEST_CASE("the story tells a handshake's turns, a lease's queue and a broken direction") {
  const replay::recording run = recording_of([] { simulate(crowded_connection()); });
  const std::string story = story_of(run);
  for (const char* part :
       {"A handshake begins on connection \"line\".", "handshake on connection \"line\": it writes",
        "handshake on connection \"line\": it reads", "from here on it is encrypted",
        "The send_all of second queues for the send lease of connection \"line\"",
        "which the send_all of first holds.",
        "to wait for the send lease of connection \"line\", held by first",
        "to wait for room to send on connection \"line\"",
        "The send_all of second now holds the send lease",
        "second sends 10 bytes on connection \"line\"", "was cut short with half a message out"}) {
    CHECK_CONTAINS(story, part);
  }
}

TEST_CASE("a trace holds no bytes from a socket, and no address") {
  std::string where;
  const std::string bytes = bytes_of([&] {
    run([&]() -> task<> {
      auto [near, far] = co_await tcp_pair();
      where = near.peer_address().to_string();
      co_await when_all(near.send_all("top secret"), receive_text(far, 10));
    });
  });
  CHECK(bytes.find("top secret") == std::string::npos);
  CHECK(bytes.find(where) == std::string::npos);
}

TEST_CASE(
    "the replayed state of streams and leases equals the runtime's own between any two "
    "resumptions") {
  CHECK(compare_with_snapshots(
            bytes_of([] { simulate(crowded_connection()); }, {.snapshot_spacing = 0})) > 10);
}

}  // namespace orrery::testing
