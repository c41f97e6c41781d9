// A long computation on a pool thread, which leaves the scheduler free and can be told to stop.
#include <orrery/orrery.hpp>

#include <cstdint>
#include <limits>
#include <stop_token>
#include <system_error>

using namespace std::chrono_literals;

bool is_prime(std::uint64_t number) {
  for (std::uint64_t divisor = 2; divisor <= number / divisor; ++divisor) {
    if (number % divisor == 0) return false;
  }
  return number >= 2;
}

orrery::task<std::uint64_t> count_primes(std::uint64_t limit) {
  co_return co_await orrery::offload([limit](std::stop_token stop) {
    std::uint64_t count = 0;
    for (std::uint64_t number = 0; number < limit; ++number) {
      // Nothing can interrupt a running function, so it has to look. Returning would pass a part
      // of the count off as the whole.
      if (stop.stop_requested()) throw orrery::cancelled();
      if (is_prime(number)) ++count;
    }
    return count;
  });
}

orrery::task<> survey() {
  const std::uint64_t count = co_await count_primes(100'000);
  orrery::print("there are {} primes below 100000", count);

  const auto all = co_await orrery::as_result(
      orrery::with_timeout(50ms, count_primes(std::numeric_limits<std::uint64_t>::max())));
  if (all.error() == std::errc::timed_out) orrery::print("counting them all took too long");
}

int main() {
  orrery::run(survey());
}
