// `cancelled` is not a std::exception, so this handler lets it pass.
#include <orrery/orrery.hpp>

#include <stdexcept>
#include <system_error>

using namespace std::chrono_literals;

orrery::task<int> ask_price(int attempt) {
  co_await orrery::sleep_for(2s);
  if (attempt < 4) throw std::runtime_error("busy");
  co_return 12;
}

orrery::task<int> keep_asking() {
  for (int attempt = 1; attempt <= 5; ++attempt) {
    try {
      co_return co_await ask_price(attempt);
    } catch (const std::exception&) {
      orrery::print("attempt {} failed", attempt);
    }
  }
  co_return 0;
}

orrery::task<> customer() {
  try {
    const int price = co_await orrery::with_timeout(5s, keep_asking());
    orrery::print("a ticket costs {}", price);
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::timed_out) throw;
    orrery::print("no answer in time");
  }
}

int main() {
  orrery::run(customer(), {.clock = orrery::clock::simulated});
}
