// A client sends its bank an order, and leaves. The bank has every
// byte, and still refuses: for all it knows, the order went on "...00",
// and somebody cut the wire.
//
// Change the client, so that the bank can be sure it has the whole
// order.
#include <orrery/orrery.hpp>

#include <string>

orrery::task<> bank(orrery::stream_socket wire,
                    orrery::tls_identity identity) {
  const auto context =
      orrery::tls_context::server({.identity = identity});
  orrery::tls_stream client(std::move(wire), context);
  client.set_name("bank's end");

  std::string order;
  std::string room(100, ' ');
  while (const std::size_t size = co_await client.receive(room))
    order += room.substr(0, size);
  orrery::print("the bank will {}", order);
  co_await client.shutdown();
}

orrery::task<> send_order(orrery::stream_socket wire,
                          orrery::pem trusted) {
  const auto context = orrery::tls_context::client({.roots = trusted});
  orrery::tls_stream branch(std::move(wire), context, "bank.example");
  branch.set_name("client's end");
  co_await branch.handshake();
  co_await branch.send_all("pay 10");
  co_await orrery::sleep_for(std::chrono::seconds(1));  // to be safe
}

int main() {
  const auto identity = orrery::make_certificate("bank.example");
  auto [near, far] = orrery::socket_pair();
  orrery::run(orrery::when_all(
                  send_order(std::move(near), identity.certificate),
                  bank(std::move(far), identity)),
              {.clock = orrery::clock::simulated});
}
