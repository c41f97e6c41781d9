// The workloads, each written once with Orrery and once with Asio, to do the same work.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

namespace bench {

// Does `items` of the work, and returns a count that proves it: always `items`.
using workload = std::uint64_t (*)(std::uint64_t items);

inline constexpr std::uint64_t yielders = 100;
inline constexpr std::uint64_t spawned_at_a_time = 1'000;
inline constexpr std::size_t stream_capacity = 64;
inline constexpr std::size_t pending_timers = 100'000;
inline constexpr std::size_t timers_in_a_round = 4;

// Scatters deadlines over a minute, so that a new timer does not always go last.
inline std::chrono::milliseconds spread(std::uint64_t index) {
  return std::chrono::milliseconds(index * 7919 % 60'000);
}

namespace with_orrery {
std::uint64_t await_child(std::uint64_t items);
std::uint64_t yield(std::uint64_t items);
std::uint64_t spawn(std::uint64_t items);
std::uint64_t round_trip(std::uint64_t items);
std::uint64_t stream(std::uint64_t items);
std::uint64_t stream_trying_first(std::uint64_t items);
std::uint64_t receive_by_race(std::uint64_t items);
std::uint64_t receive_by_timeout(std::uint64_t items);
std::uint64_t receive_by_gate(std::uint64_t items);
std::uint64_t arm_and_cancel(std::uint64_t items);
std::uint64_t wait_for_timers(std::uint64_t items);

// Spawns that many sleeping tasks, stops their scope, and joins it. Asio has nothing like it.
std::uint64_t drain(std::uint64_t items);
}  // namespace with_orrery

namespace with_asio {
std::uint64_t await_child(std::uint64_t items);
std::uint64_t yield(std::uint64_t items);
std::uint64_t spawn(std::uint64_t items);
std::uint64_t round_trip(std::uint64_t items);
std::uint64_t stream(std::uint64_t items);
std::uint64_t receive_by_race(std::uint64_t items);
std::uint64_t arm_and_cancel(std::uint64_t items);
std::uint64_t wait_for_timers(std::uint64_t items);
}  // namespace with_asio

}  // namespace bench
