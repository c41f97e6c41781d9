// Readiness, addresses, listening, connecting and datagrams, on real sockets.
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/resource.h>

#include <thread>

#include "network.hpp"
#include "replay/traces.hpp"

// UBSan opens a pipe to look at an object's type, so it has to be let past the famine below.
extern "C" int pipe(int ends[2]) noexcept {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit lifted{limit.rlim_max, limit.rlim_max};
  ::setrlimit(RLIMIT_NOFILE, &lifted);
  const int result = ::pipe2(ends, 0);
  ::setrlimit(RLIMIT_NOFILE, &limit);
  return result;
}

namespace orrery::testing {
namespace {

bool has_ipv6() {
  const bool has = !code_thrown_by([] { listener(address("::1", 0)); });
  if (!has) WARN("this machine has no IPv6, so it is not tested");
  return has;
}

bool closes_on_exec(int descriptor) {
  return (::fcntl(descriptor, F_GETFD) & FD_CLOEXEC) != 0;
}

// Uses up every descriptor that the process may have, until it is destroyed.
class descriptor_famine {
 public:
  descriptor_famine() {
    ::getrlimit(RLIMIT_NOFILE, &usual_);
    const rlimit none{0, usual_.rlim_max};
    ::setrlimit(RLIMIT_NOFILE, &none);
  }
  descriptor_famine(const descriptor_famine&) = delete;
  descriptor_famine& operator=(const descriptor_famine&) = delete;
  ~descriptor_famine() { ::setrlimit(RLIMIT_NOFILE, &usual_); }

 private:
  rlimit usual_{};
};

}  // namespace

TEST_CASE("readiness of any descriptor works awaited, in a set, under a gate and with a deadline") {
  simulate([]() -> task<> {
    std::array<int, 2> ends{};
    REQUIRE(::pipe(ends.data()) == 0);
    const unique_descriptor input(ends[0]);
    const unique_descriptor output(ends[1]);
    co_await writable(output.get());
    CHECK_AWAITED(error_of(with_timeout(1s, readable(input.get()))), std::errc::timed_out);

    completion_set<3> set;
    auto first = set.start(readable(input.get()));
    auto second = set.start(readable(input.get()));
    auto both = set.start(gate::all(first, second));
    CHECK(first.is_active());
    REQUIRE(::write(output.get(), "x", 1) == 1);
    co_await set.wait_all();
    CHECK(both.finish().size() == 2);
    co_await with_timeout(0s, readable(input.get()));  // nobody has read it, so it still is
    CHECK((::fcntl(input.get(), F_GETFL) & O_NONBLOCK) == 0);

    const unique_descriptor regular(::open("/proc/self/exe", O_RDONLY | O_CLOEXEC));
    co_await readable(regular.get());
    CHECK_AWAITED(error_of(readable(-1)), std::errc::bad_file_descriptor);
    CHECK_AWAITED(error_of(readable(9999)), std::errc::bad_file_descriptor);
  });
}

TEST_CASE("an address is parsed and printed, and a bad one is refused by name") {
  CHECK(address("192.0.2.7", 80).to_string() == "192.0.2.7:80");
  CHECK(fmt::format("{}", address("0:0::1", 443)) == "[::1]:443");
  CHECK(address::loopback(1).with_port(2) == address("127.0.0.1", 2));
  CHECK(address::local("/run/a b.sock").to_string() == "/run/a b.sock");
  CHECK(address::local(std::string("\0hidden", 7)).to_string() == "@hidden");
  for (const char* bad : {"", "127.1", "1.2.3.4.5", "example.org", "::1%no-such-link"})
    CHECK_FALSE(address::parse(bad, 1));
  CHECK_CONTAINS(message_thrown_by<std::invalid_argument>([] { address("localhost", 1); }),
                 "resolve()");
  CHECK_CONTAINS(message_thrown_by<std::invalid_argument>(
                     [] { static_cast<void>(address::local(std::string(200, 'a'))); }),
                 "has 200");
}

TEST_CASE("IPv4, IPv6 and Unix streams connect, and their descriptors are close-on-exec") {
  const temporary_folder scratch;
  std::vector places = {address::loopback(), address::local(std::string("\0orrery-", 8) +
                                                            scratch.path().filename().string())};
  if (has_ipv6()) places.emplace_back("::1", 0);
  for (const address& where : places) {
    run([&]() -> task<> {
      listener door(where);
      auto [near, far] = co_await when_all(connect(door.local_address()), door.accept());
      CHECK(near.peer_address() == door.local_address());
      CHECK(far.peer_address() == near.local_address());
      for (const int each : {door.native_handle(), near.native_handle(), far.native_handle()})
        CHECK(closes_on_exec(each));
      co_await near.send_all("hello");
      CHECK_AWAITED(receive_text(far, 5), "hello");
    });
  }
  CHECK(closes_on_exec(datagram_socket(address::loopback()).native_handle()));
  CHECK(closes_on_exec(socket_pair().first.native_handle()));
}

TEST_CASE("a Unix listener removes its own file when it closes, and never another's") {
  const temporary_folder scratch;
  const std::string path = scratch / "s é";
  {
    const listener door(address::local(path));
  }
  CHECK_FALSE(std::filesystem::exists(path));
  write_file(path, "precious");
  CHECK_CONTAINS(message_thrown_by<std::system_error>([&] { listener(address::local(path)); }),
                 "binding to " + path);
  CHECK(read_file(path) == "precious");
}

TEST_CASE("a connect waits for room in the backlog of a Unix listener") {
  const temporary_folder scratch;
  simulate([&]() -> task<> {
    listener door(address::local((scratch / "s").string()), {.backlog = 0});
    const stream_socket first = co_await connect(door.local_address());
    completion_set<1> set;
    auto second = set.start(connect(door.local_address()));
    co_await sleep_for(1s);
    CHECK(second.is_active());
    const stream_socket taken = co_await door.accept();
    co_await set.wait_all();
    CHECK(second.finish().is_open());
  });
}

TEST_CASE("the usual options reach the kernel, and TCP sends without delay unless told") {
  run([]() -> task<> {
    auto [near, far] = co_await tcp_pair();
    CHECK(near.option(IPPROTO_TCP, TCP_NODELAY) != 0);
    CHECK(far.option(IPPROTO_TCP, TCP_NODELAY) != 0);
    near.set_no_delay(false);
    near.set_keep_alive(70s);
    near.set_send_buffer_size(10'000);
    near.set_receive_buffer_size(12'000);
    CHECK(near.option(IPPROTO_TCP, TCP_NODELAY) == 0);
    CHECK(near.option(SOL_SOCKET, SO_KEEPALIVE) != 0);
    CHECK(near.option(IPPROTO_TCP, TCP_KEEPIDLE) == 70);
    CHECK(near.option(SOL_SOCKET, SO_SNDBUF) == 20'000);  // Linux doubles it
    CHECK(near.option(SOL_SOCKET, SO_RCVBUF) == 24'000);
  });
  const listener first(address::loopback(), {.reuse_port = true});
  CHECK(listener(first.local_address(), {.reuse_port = true}).is_open());
  CHECK(code_thrown_by([&] { listener{first.local_address()}; }) == std::errc::address_in_use);
}

TEST_CASE("a connect that is refused names the address, and leaves no descriptor") {
  run([]() -> task<> {
    auto [near, far] = co_await tcp_pair();
    const address nobody =
        near.local_address();  // ours, so that nothing else can be listening there
    const auto before = open_descriptors();
    const auto refused = co_await as_result(connect(nobody));
    CHECK(refused.error() == std::errc::connection_refused);
    CHECK_CONTAINS(refused.message(), "connecting to " + nobody.to_string());
    CHECK(open_descriptors() == before);
  });
}

TEST_CASE("an accept or a connect that is abandoned after it has completed closes its socket") {
  run([]() -> task<> {
    listener door(address::loopback());
    co_await tcp_pair();  // so that the scheduler's own descriptors are open
    const auto before = open_descriptors();
    {
      completion_set<2> set;
      auto accepted = set.start(door.accept());
      auto connected = set.start(connect(door.local_address()));
      co_await set.wait_all();
      CHECK(open_descriptors() == before + 2);
    }
    CHECK(open_descriptors() == before);
  });
}

TEST_CASE("an accept that has taken a connection delivers it, though it is cancelled") {
  run([]() -> task<> {
    listener door(address::loopback());
    completion_set<1> set;
    auto accepted = set.start(door.accept());
    stream_socket client = co_await connect(door.local_address());
    accepted.cancel();
    // Either it had the connection, or that is still there for the next.
    stream_socket served;
    if (accepted.outcome() == outcome::succeeded) served = accepted.finish();
    if (!served.is_open()) served = co_await door.accept();
    CHECK(served.peer_address() == client.local_address());
  });
}

TEST_CASE("out of descriptors, accept backs off without spinning, and recovers") {
  const bool has_waited_before = GENERATE(false, true);
  const auto program = [&]() -> task<> {
    listener door(address::local(std::string("\0orrery-famine-", 15) + std::to_string(::getpid())));
    if (has_waited_before)
      CHECK_AWAITED(error_of(with_timeout(1s, door.accept())), std::errc::timed_out);
    const stream_socket client = co_await connect(door.local_address());
    completion_set<1> set;
    started<accept_operation> accepted;
    {
      const descriptor_famine famine;
      set.start(accepted, door.accept());
      co_await sleep_for(10s);
    }
    CHECK(accepted.is_active());
    const long recovered = elapsed();
    co_await set.wait_all();
    CHECK(accepted.finish().is_open());
    CHECK(elapsed() - recovered <= 256);
  };
  const std::string story = story_of(recording_of([&] { simulate(program); }));
  CHECK_CONTAINS(story, "meets \"Too many open files\", and will try again after a pause");
  CHECK(std::ranges::count(story, '\n') < 200);
}

TEST_CASE("closing a listener or a datagram socket wakes what is pending with closed") {
  simulate([]() -> task<> {
    listener door(address::loopback());
    auto mailbox = std::make_optional<datagram_socket>(address::loopback());
    std::array<char, 8> room{};
    completion_set<2> set;
    auto accepted = set.start(door.accept());
    auto received = set.start(mailbox->receive(room));
    door.close();
    mailbox.reset();
    CHECK(accepted.finish_as_result().error() == errc::closed);
    CHECK(received.finish_as_result().error() == errc::closed);
    CHECK_AWAITED(error_of(door.accept()), errc::closed);
    CHECK(code_thrown_by([&] { static_cast<void>(door.local_address()); }) == errc::closed);
  });
}

TEST_CASE("a datagram keeps its address, its truncation and its ECN bits") {
  std::vector places = {address::loopback()};
  if (has_ipv6()) places.emplace_back("::1", 0);
  for (const address& where : places) {
    run([&]() -> task<> {
      datagram_socket near(where);
      datagram_socket far(where);
      std::string room(4, ' ');
      for (const ecn mark : {ecn::not_capable, ecn::capable_0, ecn::capable_1, ecn::congested}) {
        const auto [packet, sent] =
            co_await when_all(far.receive(room), near.send_to("abcdef", far.local_address(), mark));
        CHECK(packet.from == near.local_address());
        CHECK(packet.ecn == mark);
        CHECK(
            (packet.is_truncated() && packet.size == 4 && packet.full_size == 6 && room == "abcd"));
      }
      near.connect(far.local_address());
      co_await near.send("ok");
      const datagram whole = co_await far.receive(room);
      CHECK((!whole.is_truncated() && whole.size == 2));
      CHECK_AWAITED(error_of(near.send(flood())), std::errc::message_size);
    });
  }
}

TEST_CASE("an empty buffer still consumes one packet, and an empty packet is a packet") {
  const temporary_folder scratch;
  const bool is_local = GENERATE(false, true);
  run([&]() -> task<> {
    datagram_socket near(is_local ? address::local((scratch / "a").string()) : address::loopback());
    datagram_socket far(is_local ? address::local((scratch / "b").string()) : address::loopback());
    for (const char* text : {"first", "", "third"})
      co_await near.send_to(text, far.local_address());
    const datagram first = co_await far.receive(mutable_bytes());
    CHECK((first.size == 0 && first.full_size == 5 && first.from == near.local_address()));

    buffer_pool pool(16, 1);
    unique_buffer buffer = pool.try_acquire();
    const datagram second = co_await far.receive(buffer);
    CHECK((second.full_size == 0 && buffer.text().empty()));
    co_await far.receive(buffer);
    CHECK(buffer.text() == "third");
  });
}

TEST_CASE("an idle socket can move to another scheduler, and a busy one is refused there") {
  auto [near, far] = socket_pair();
  std::array<char, 1> room{};
  const auto elsewhere = [&near](std::string text) {
    std::string trouble;
    std::jthread([&] { trouble = run(message_of(near.send_all(text))); }).join();
    return trouble;
  };
  run([&]() -> task<> {
    completion_set<1> set;
    auto pending = set.start(near.receive(room));
    CHECK_CONTAINS(elsewhere("a"), "from a second scheduler or thread");
    std::string refusal;
    std::jthread([&] { refusal = run(message_of(near.shutdown())); }).join();
    CHECK_CONTAINS(refusal, "from a second scheduler or thread");
    CHECK(near.is_open());
    co_await set.drain();
    CHECK(elsewhere("b").empty());
    co_await near.send_all("c");
    CHECK_AWAITED(receive_text(far, 2), "bc");
  });
}

TEST_CASE("shutdown() ends every wait on a socket as cancelled, and then the tasks unwind") {
  scheduler loop;
  journal log;
  listener door(address::loopback());
  auto [near, far] = socket_pair();
  const auto wait_for = [&log](auto work) -> task<> {
    const auto ended = co_await as_result(shield(std::move(work)));
    log.emplace_back(to_string(ended.outcome()));
  };
  std::array<char, 1> room{};
  wait_for(door.accept()).start(loop);
  wait_for(near.receive(room)).start(loop);
  wait_for(near.send_all(flood())).start(loop);
  loop.post([&loop] { loop.shutdown(); });
  loop.run();
  CHECK(log == journal(3, "cancelled"));
}

TEST_CASE("a loop of ready sends and receives starves no timer") {
  run([]() -> task<> {
    auto [near, far] = socket_pair();
    const auto chatter = [](stream& out, stream& in) -> task<> {
      for (std::array<char, 1> room{};;) {
        co_await out.send_all("x");
        co_await in.receive(room);
      }
    };
    CHECK_AWAITED(error_of(with_timeout(5ms, chatter(near, far))), std::errc::timed_out);
  });
}

}  // namespace orrery::testing
