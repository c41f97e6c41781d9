// Times Orrery, untraced and traced, beside Asio and Tokio: in one run, on one core, taking turns.
#include <fmt/format.h>
#include <sched.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <orrery/trace/recorder.hpp>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "attachable.hpp"
#include "exploring.hpp"
#include "file_reads.hpp"
#include "host/files.hpp"
#include "network.hpp"
#include "save_to_replay.hpp"
#include "with_tokio.hpp"
#include "workloads.hpp"

namespace {

struct comparison {
  std::string_view name;
  bench::workload ours;
  bench::workload theirs;  // null where Asio has no counterpart
  std::uint64_t items;
  const char* tokio = nullptr;     // its name there
  bench::workload bare = nullptr;  // the same system calls, with no runtime around them
};

namespace ours = bench::with_orrery;
namespace theirs = bench::with_asio;

template <auto Ours, std::size_t Depth>
constexpr comparison file_row(std::string_view name) {
  using namespace bench::file_reads;
  return {name,    at_depth<Ours, Depth>,         at_depth<with_asio, Depth>, 100'000,
          nullptr, at_depth<with_liburing, Depth>};
}

template <std::size_t Count>
constexpr comparison echo_row(std::string_view name, std::uint64_t items, const char* tokio) {
  using namespace bench::network;
  return {name,  over<echo_with_orrery, Count>, over<echo_with_asio, Count>, items,
          tokio, over<echo_with_epoll, Count>};
}

constexpr auto comparisons = std::to_array<comparison>({
    {"await a child task", ours::await_child, theirs::await_child, 2'000'000, "await"},
    {"yield among 100 tasks", ours::yield, theirs::yield, 1'000'000, "yield"},
    {"spawn and join, 1,000 at a time", ours::spawn, theirs::spawn, 300'000, "spawn"},
    {"round trip over two channels", ours::round_trip, theirs::round_trip, 200'000, "trip"},
    {"stream through a channel of 64", ours::stream, theirs::stream, 1'000'000, "stream"},
    {"stream, trying before waiting", ours::stream_trying_first, theirs::stream, 1'000'000,
     "stream"},
    {"round trip, timer by race", ours::receive_by_race, theirs::receive_by_race, 30'000, "race"},
    {"round trip, timer by with_timeout", ours::receive_by_timeout, theirs::receive_by_race, 30'000,
     "timeout"},
    {"round trip, timer by set and gate", ours::receive_by_gate, theirs::receive_by_race, 30'000,
     "race"},
    {"arm and cancel, 100,000 pending", ours::arm_and_cancel, theirs::arm_and_cancel, 1'000'000,
     "arm"},
    {"set of 4 timers: start, wait, finish", ours::wait_for_timers, theirs::wait_for_timers,
     40'000},
    {"drain of 1,000 tasks", ours::drain, nullptr, 1'000},
    {"drain of 10,000 tasks", ours::drain, nullptr, 10'000},
    {"drain of 100,000 tasks", ours::drain, nullptr, 100'000},
    echo_row<1>("echo, 1 connection", 10'000, "echo-1"),
    echo_row<64>("echo, 64 connections", 12'800, "echo-64"),
    echo_row<5000>("echo, 5,000 connections", 150'000, "echo-5000"),
    {"TLS, a block of 64 KiB", bench::network::tls_blocks_with_orrery,
     bench::network::tls_blocks_with_asio, 2'000},
    {"TLS, connect and handshake", bench::network::handshakes_with_orrery,
     bench::network::handshakes_with_asio, 60},
    file_row<bench::file_reads::with_orrery, 1>("file read of 4 KiB, depth 1"),
    file_row<bench::file_reads::with_orrery, 32>("file read of 4 KiB, depth 32"),
    file_row<bench::file_reads::with_orrery_ring_only, 1>("file read by the ring, depth 1"),
});

double nanoseconds_an_item(bench::workload work, std::uint64_t items) {
  const auto began = std::chrono::steady_clock::now();
  const std::uint64_t done = work(items);
  const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - began;
  if (done != items)
    throw std::logic_error(fmt::format("a workload did {} of {} items", done, items));
  return taken.count() / static_cast<double>(items);
}

class samples {
 public:
  void add(double value) { values_.insert(std::ranges::upper_bound(values_, value), value); }
  [[nodiscard]] double median() const { return values_[values_.size() / 2]; }
  [[nodiscard]] double lower_quartile() const { return values_[values_.size() / 4]; }
  [[nodiscard]] double upper_quartile() const { return values_[values_.size() * 3 / 4]; }

 private:
  std::vector<double> values_;
};

void compare(const comparison& row, unsigned rounds, const std::string& trace_path) {
  samples untraced;
  samples traced;
  samples peer;
  samples ratio;
  samples bare;
  samples tokio;
  const bool asks_tokio = row.tokio != nullptr && bench::has_tokio();
  for (unsigned round = 0; round < rounds; ++round) {
    const double our_time = nanoseconds_an_item(row.ours, row.items);
    untraced.add(our_time);
    if (row.theirs != nullptr) {
      double their_time = nanoseconds_an_item(row.theirs, row.items);
      peer.add(their_time);
      if (asks_tokio) {
        const double tokios_time = bench::nanoseconds_with_tokio(row.tokio, row.items);
        tokio.add(tokios_time);
        their_time = std::min(their_time, tokios_time);
      }
      ratio.add(their_time / our_time);
    }
    if (row.bare != nullptr) bare.add(nanoseconds_an_item(row.bare, row.items));
    const orrery::trace::recorder recording(trace_path);
    traced.add(nanoseconds_an_item(row.ours, row.items));
  }
  fmt::print("{:<38}{:>10.1f}{:>10.1f}", row.name, untraced.median(), traced.median());
  if (row.theirs != nullptr) {
    fmt::print("{:>10.1f}{:>10}{:>8.2f}x  ({:.2f} to {:.2f})", peer.median(),
               asks_tokio ? fmt::format("{:.1f}", tokio.median()) : "", ratio.median(),
               ratio.lower_quartile(), ratio.upper_quartile());
  }
  if (row.bare != nullptr) fmt::print("  bare: {:.1f}", bare.median());
  fmt::print("\n");
}

void time_search(std::string_view name, bench::workload search, unsigned rounds) {
  samples rates;
  for (unsigned round = 0; round < rounds; ++round)
    rates.add(1e9 / nanoseconds_an_item(search, 500));
  fmt::print("{:<38}{:>8.0f} schedules a second  ({:.0f} to {:.0f})\n", name, rates.median(),
             rates.lower_quartile(), rates.upper_quartile());
}

void stay_on_this_core() {
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(static_cast<std::size_t>(::sched_getcpu()), &only);
  ::sched_setaffinity(0, sizeof only, &only);
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app("Times Orrery beside Asio and Tokio.");
  std::string only;
  unsigned rounds = 11;
  app.add_option("name", only, "Run only the workloads whose names contain this");
  app.add_option("--rounds", rounds, "How often each is run")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  const auto* attachable =
      app.add_flag("--attachable")->description("Time what it costs that a viewer could attach");
  const auto* alone = app.add_flag("--alone")->group("");
  CLI11_PARSE(app, argc, argv);

  if (!*attachable && !*alone) bench::time_saves(only, rounds);
  stay_on_this_core();
  if (*attachable) bench::print_attachable_heading(rounds);
  for (const comparison& row : comparisons) {
    if (*alone && row.name == only) bench::time_alone(row.ours, row.items);
    if (*attachable && row.name.find(only) != std::string_view::npos)
      bench::compare_attachable(row.name, rounds);
  }
  if (*attachable || *alone) return 0;

  const orrery::host::temporary_folder scratch;
  fmt::print(
      "Nanoseconds an item: the median of {} rounds. The ratio is the faster peer's time over\n"
      "untraced Orrery's in the same round, with its quartiles.\n\n",
      rounds);
  if (!bench::has_tokio())
    fmt::print(
        "Tokio is left out: it needs cargo, of Rust 1.68 or newer, and librust-tokio-dev.\n\n");
  fmt::print("{:<38}{:>10}{:>10}{:>10}{:>10}{:>9}\n", "workload", "Orrery", "traced", "Asio",
             "Tokio", "ratio");
  for (const comparison& row : comparisons) {
    if (row.name.find(only) == std::string_view::npos) continue;
    try {
      compare(row, rounds, scratch.path() / "bench.orr");
    } catch (const std::system_error& refused) {  // as io_uring is, in most containers
      fmt::print("{:<38}not measured: {}\n", row.name, refused.what());
    }
  }
  const std::pair<std::string_view, bench::workload> searches[] = {
      {"explore, the function", bench::exploring::by_function},
      {"explore, the command", bench::exploring::by_command}};
  for (const auto& [name, search] : searches) {
    if (name.find(only) != std::string_view::npos) time_search(name, search, rounds);
  }
}
