// What the example servers share: where to listen, and how to stop. Copy it along with one of them.
#pragma once

#include <charconv>
#include <csignal>
#include <cstdio>
#include <orrery/orrery.hpp>
#include <stdexcept>
#include <string_view>

// Loopback, unless `ip` is given.
inline orrery::address address_to_serve(std::string_view port, const char* ip) {
  std::uint16_t number = 0;
  const auto [end, error] = std::from_chars(port.begin(), port.end(), number);
  if (error != std::errc() || end != port.end())
    throw std::invalid_argument(
        fmt::format("\"{}\" is not a port: give a number from 0 to 65535", port));
  return ip != nullptr ? orrery::address(ip, number) : orrery::address::loopback(number);
}

// One client's trouble is its own. Left to escape, it would stop the scope and every other client.
inline orrery::task<> contain_errors(orrery::task<> conversation) {
  try {
    co_await conversation;
  } catch (const std::system_error& error) {
    orrery::mark(error.what());
  }
}

// Runs `converse(connection)` for each client, each as a task of its own, until Ctrl-C or SIGTERM.
// Then it stops listening, tells those tasks to stop, and waits until they have drained.
template <class Converse>
orrery::task<> serve(orrery::address where, Converse converse) {
  constexpr std::size_t most_clients = 100'000;
  orrery::signal_set stop_signals{SIGINT, SIGTERM};
  orrery::connection_manager admission("admission", most_clients);
  orrery::listener door(where);
  door.set_name("door");
  orrery::print("listening on {}", door.local_address());

  co_await orrery::with_scope("clients", [&](orrery::scope& clients) -> orrery::task<> {
    const auto admit_clients = [&]() -> orrery::task<> {
      for (;;) clients.spawn(contain_errors(converse(co_await admission.accept(door))));
    };
    co_await orrery::race(stop_signals.next(), admit_clients());
    door.close();
    clients.request_stop();
  });
  orrery::print("stopped");
}
