// Lookups, and connecting by name. Names under .test get their answers here, so no query leaves.
#include <dlfcn.h>
#include <netdb.h>

#include <atomic>
#include <thread>

#include "network.hpp"

namespace {

std::atomic<int> hanging_lookups{0};

}  // namespace

extern "C" int getaddrinfo(const char* name, const char* service, const addrinfo* hints,
                           addrinfo** found) {
  const auto systems = reinterpret_cast<decltype(&getaddrinfo)>(::dlsym(RTLD_NEXT, "getaddrinfo"));
  const std::string_view host = name;
  if (host.starts_with("hangs")) {
    ++hanging_lookups;
    for (;;) ::pause();
  }
  if (host == "two.test") {
    // With no name, the system gives the loopback address of each IP version.
    return systems(nullptr, "0", hints, found);
  }
  return host.ends_with(".test") ? EAI_NONAME : systems(name, service, hints, found);
}

namespace orrery::testing {

TEST_CASE(
    "a name gives its addresses with the port, numbers need no lookup, and a bad name is named") {
  run([]() -> task<> {
    const std::vector<address> local = co_await resolve("localhost", 80);
    CHECK(std::ranges::count(local, address::loopback(80)) == 1);
    completion_set<1> set;
    CHECK(set.start(resolve("::1", 7)).finish() == std::vector{address("::1", 7)});

    const auto missing = co_await as_result(connect("missing.test", 80));
    CHECK(missing.error() == errc::unknown_host);
    CHECK_CONTAINS(missing.message(), "looking up \"missing.test\"");
    CHECK_AWAITED(error_of(resolve("", 80)), errc::unknown_host);
    CHECK_AWAITED(error_of(resolve(std::string("localhost\0.test", 15), 80)), errc::unknown_host);
  });
}

TEST_CASE("connecting by name tries each address, and says what each one answered") {
  run([]() -> task<> {
    listener door(address::loopback());
    const std::vector<address> both = co_await resolve("two.test", door.local_address().port());
    REQUIRE(both.size() == 2);
    const stream_socket named = co_await connect("two.test", door.local_address().port());
    CHECK(named.peer_address() == door.local_address());

    auto [near, far] = co_await tcp_pair();
    const address deaf = near.local_address();
    const stream_socket second = co_await connect({deaf, door.local_address(), deaf});
    CHECK(second.peer_address() == door.local_address());
    const auto neither = co_await as_result(connect(std::vector{deaf, deaf}));
    CHECK(neither.error() == std::errc::connection_refused);
    CHECK(neither.message() ==
          fmt::format("connecting to {0}: Connection refused; {0}: Connection refused", deaf));
  });
}

TEST_CASE("an address that never answers holds up the next for three seconds only") {
  const temporary_folder scratch;
  simulate([&]() -> task<> {
    const listener full(address::local((scratch / "full").string()), {.backlog = 0});
    const listener free(address::local((scratch / "free").string()));
    const stream_socket filler = co_await connect(full.local_address());
    const stream_socket reached =
        co_await connect(std::vector{full.local_address(), free.local_address()});
    CHECK((reached.peer_address() == free.local_address() && elapsed() == 3000));
  });
}

TEST_CASE(
    "a lookup that hangs can be timed out, takes one thread however often it is tried, and holds "
    "up no other") {
  run([]() -> task<> {
    completion_set<1> set;
    auto patient = set.start(resolve("hangs.test", 80));
    while (hanging_lookups == 0) co_await sleep_for(1ms);
    for (int attempt = 0; attempt < 100; ++attempt)
      CHECK_AWAITED(error_of(with_timeout(0s, connect("hangs.test", 80))), std::errc::timed_out);
    const std::vector<address> other = co_await resolve("localhost", 80);
    CHECK_FALSE(other.empty());
    CHECK(hanging_lookups == 1);
  });
  // That lookup is never let go. If it held up exit, this program would not end.
}

}  // namespace orrery::testing
