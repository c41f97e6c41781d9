// echo_server PORT [ADDRESS]: sends each client's bytes back to it, until Ctrl-C.
#include <array>
#include <orrery/orrery.hpp>
#include <span>

#include "serving.hpp"

using namespace std::chrono_literals;

// A stop request ends the wait for more, but what has been received is sent back first.
orrery::task<> echo(orrery::connection client) {
  std::array<char, 4096> buffer;
  while (const auto size =
             (co_await orrery::as_result(client.receive(buffer))).unless_cancelled()) {
    if (*size == 0) co_return;
    co_await orrery::shield(
        orrery::with_timeout(5s, client.send_all(std::span(buffer).first(*size))));
  }
  co_await orrery::shield(client.shutdown(1s));
}

int main(int argc, char** argv) try {
  if (argc < 2 || argc > 3) throw std::invalid_argument("usage: echo_server PORT [ADDRESS]");
  orrery::run(serve(address_to_serve(argv[1], argv[2]), echo));
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
