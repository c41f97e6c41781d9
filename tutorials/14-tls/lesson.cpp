// A client and a server make a TLS handshake, and pass one secret.
#include <orrery/orrery.hpp>

orrery::task<> bank(orrery::stream_socket wire,
                    orrery::tls_identity identity) {
  const auto context =
      orrery::tls_context::server({.identity = identity});
  orrery::tls_stream customer(std::move(wire), context);
  customer.set_name("bank's end");
  co_await customer.handshake();
  co_await customer.send_all("your PIN is 1234");
  co_await customer.shutdown();
}

orrery::task<> visit(orrery::stream_socket wire, orrery::pem trusted) {
  const auto context = orrery::tls_context::client({.roots = trusted});
  orrery::tls_stream branch(std::move(wire), context, "bank.example");
  branch.set_name("client's end");
  co_await branch.handshake();

  std::string room(100, ' ');
  while (const std::size_t size = co_await branch.receive(room))
    orrery::print("{}", room.substr(0, size));
  orrery::print("that was all of it");
  co_await branch.shutdown();
}

int main() try {
  const auto identity = orrery::make_certificate("bank.example");
  auto [near, far] = orrery::socket_pair();
  orrery::run(
      orrery::when_all(visit(std::move(near), identity.certificate),
                       bank(std::move(far), identity)),
      {.clock = orrery::clock::simulated});
} catch (const std::system_error& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
