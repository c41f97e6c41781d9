// TLS between two ends of our own. peers_test.cpp has other people's.
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include "network.hpp"
#include "orrery/io/openssl.hpp"

namespace orrery::testing {
namespace {

struct meeting {
  result<tls_details> client;
  result<tls_details> server;
};

// In TLS 1.3 a client hears only at its first receive that its certificate was refused.
task<tls_details> greet(tls_stream own) {
  co_await own.handshake();
  co_await when_all(own.send_all("hi"), receive_text(own, 2));
  co_return *own.tls();
}

meeting meet(const tls_context& client, const tls_context& server,
             std::string_view host = "localhost") {
  auto [near, far] = socket_pair();
  auto [ours, theirs] =
      simulate(when_all(as_result(greet(tls_stream(std::move(near), client, host))),
                        as_result(greet(tls_stream(std::move(far), server)))));
  return {std::move(ours), std::move(theirs)};
}

std::string refusal_of(const tls_identity& shown, std::string_view host = "localhost") {
  const meeting met = meet(pki().trusting, tls_context::server({.identity = shown}), host);
  CHECK(met.client.error() == errc::certificate_refused);
  CHECK(met.server.error() == errc::tls_failed);
  return met.client.message();
}

std::string trouble_with(const tls_identity& identity) {
  return message_thrown_by<std::system_error>(
      [&] { static_cast<void>(tls_context::server({.identity = identity})); });
}

}  // namespace

TEST_CASE(
    "a client checks the chain and the name, and sends SNI for a name but not for an address") {
  meeting met = meet(pki().trusting, pki().serving, "LOCALHOST.");
  CHECK(met.client.value().version == "TLSv1.3");
  CHECK(met.client.value().peer == "CN=localhost");
  CHECK(met.server.value().server_name == "LOCALHOST");
  CHECK(met.server.value().peer.empty());

  const auto by_address =
      tls_context::server({.identity = make_certificate("::1", {.issuer = &pki().root})});
  CHECK(meet(pki().trusting, by_address, "::1").server.value().server_name.empty());
}

TEST_CASE(
    "an expired, a self-signed and a wrong-host certificate are each refused, with the reason") {
  CHECK_CONTAINS(
      refusal_of(make_certificate("localhost", {.issuer = &pki().root, .lifetime = -1h})),
      "the certificate of localhost was refused: certificate has expired");
  CHECK_CONTAINS(refusal_of(make_certificate("localhost")), "self-signed certificate");
  CHECK_CONTAINS(refusal_of(make_certificate("other.test", {.issuer = &pki().root})),
                 "hostname mismatch");
  CHECK_CONTAINS(refusal_of(pki().server, "127.0.0.1"), "IP address mismatch");
  CHECK_CONTAINS(refusal_of(make_certificate("localhost", {.issuer = &pki().server})),
                 "invalid CA");
  CHECK(meet(tls_context::client(), pki().serving).client.error() == errc::certificate_refused);
}

TEST_CASE(
    "a client that names no host, or a pattern of hosts, is refused before it says anything") {
  CHECK_CONTAINS(message_thrown_by([] { meet(pki().trusting, pki().serving, ""); }),
                 "needs the name of the host");
  for (const std::string_view host :
       {std::string_view(".test"), std::string_view("localhost\0.evil", 15),
        std::string_view("localhost\0", 10)})
    CHECK(code_thrown_by([&] { meet(pki().trusting, pki().serving, host); }) == errc::tls_failed);
}

TEST_CASE("neither side takes anything below TLS 1.2") {
  const auto limited = [](tls_context context, int version) {
    SSL_CTX_set_security_level(context.native_handle(), 0);
    SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_VERSION);
    SSL_CTX_set_max_proto_version(context.native_handle(), version);
    return context;
  };
  const auto client = [] { return tls_context::client({.roots = pki().root.certificate}); };
  const auto server = [] { return tls_context::server({.identity = pki().server}); };
  REQUIRE(meet(limited(client(), TLS1_1_VERSION), limited(server(), TLS1_1_VERSION))
              .client.value()
              .version == "TLSv1.1");
  CHECK_CONTAINS(meet(client(), limited(server(), TLS1_1_VERSION)).client.message(), "protocol");
  CHECK_CONTAINS(meet(limited(client(), TLS1_1_VERSION), server()).server.message(), "protocol");
  CHECK(meet(client(), limited(server(), TLS1_2_VERSION)).client.value().version == "TLSv1.2");
}

TEST_CASE("ALPN picks the server's favourite, and with nothing in common the handshake fails") {
  const auto offering = [](std::vector<std::string> protocols) {
    return meet(
        tls_context::client({.roots = pki().root.certificate, .protocols = std::move(protocols)}),
        tls_context::server({.identity = pki().server, .protocols = {"h2", "http/1.1"}}));
  };
  CHECK(offering({"http/1.1", "h2"}).client.value().protocol == "h2");
  CHECK(offering({"http/1.1"}).server.value().protocol == "http/1.1");
  CHECK(offering({}).server.value().protocol.empty());
  CHECK_CONTAINS(offering({"gopher"}).client.message(), "no application protocol");
}

TEST_CASE(
    "a server with client roots learns who the client is, and refuses one with no good "
    "certificate") {
  const auto server =
      tls_context::server({.identity = pki().server, .client_roots = pki().root.certificate});
  const auto showing = [&](tls_identity identity) {
    return meet(
        tls_context::client({.roots = pki().root.certificate, .identity = std::move(identity)}),
        server);
  };
  CHECK(showing(make_certificate("worker-7", {.issuer = &pki().middle})).server.value().peer ==
        "CN=worker-7");
  CHECK_CONTAINS(showing({}).server.message(), "did not return a certificate");
  const meeting stranger = showing(make_certificate("stranger"));
  CHECK_CONTAINS(stranger.server.message(), "the certificate of the client was refused");
  CHECK(stranger.client.failed());
}

TEST_CASE("a stream that is cut without close_notify is truncated, after all that did arrive") {
  const bool is_reset = GENERATE(false, true);
  run([&]() -> task<> {
    auto [near, far] = co_await tcp_pair();
    tls_stream client(std::move(near), pki().trusting, "localhost");
    tls_stream server(std::move(far), pki().serving);
    co_await when_all(client.handshake(), server.handshake());
    co_await server.send_all("half");
    CHECK_AWAITED(receive_text(client, 4), "half");
    if (is_reset) server.abort();
    server.close();
    CHECK_AWAITED(error_of(receive_to_end(client)), errc::truncated);
    CHECK_AWAITED(error_of(receive_to_end(client)), errc::truncated);
  });
}

TEST_CASE("a read and a write go on together, though each has to wait in the other's direction") {
  // Neither calls handshake(). So the write has to read, and the read has to write a certificate
  // chain that is larger than the socket's buffer.
  tls_identity bulky = pki().server;
  std::string chain = bulky.certificate.text();
  for (int copy = 0; copy < 60; ++copy) chain += pki().middle.certificate.text();
  bulky.certificate = pem::from_text(chain);
  const auto serving = tls_context::server({.identity = bulky});
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    auto [near, far] = socket_pair();
    near.set_send_buffer_size(1);
    far.set_send_buffer_size(1);
    tls_stream client(std::move(near), pki().trusting, "localhost");
    tls_stream server(std::move(far), serving);
    const auto speak = [](stream& out, char first) -> task<> {
      co_await out.send_all(flood(first, 40'000));
    };
    const auto all =
        run(with_timeout(1s, when_all(receive_text(server, 40'000), speak(server, 'A'),
                                      receive_text(client, 40'000), speak(client, 'a'))),
            {.clock = clock::simulated, .seed = seed});
    CHECK((std::get<0>(all) == flood('a', 40'000) && std::get<2>(all) == flood('A', 40'000)));
  }
}

TEST_CASE("one deadline spans every turn of a handshake, which can then be taken up again") {
  simulate([]() -> task<> {
    auto [near, far] = socket_pair();
    tls_stream client(std::move(near), pki().trusting, "localhost");
    tls_stream server(std::move(far), pki().serving);
    CHECK_AWAITED(error_of(with_timeout(3s, client.handshake())), std::errc::timed_out);
    CHECK((elapsed() == 3000 && !client.tls()));
    completion_set<3> set;
    auto ours = set.start(client.handshake());
    auto theirs = set.start(server.handshake());
    auto both = set.start(gate::successes(2, ours, theirs));
    co_await set.wait_all();
    CHECK(both.outcome() == outcome::succeeded);
  });
}

TEST_CASE("PEM files work as people save them, and a bad one is named with what is wrong") {
  const temporary_folder scratch;
  const auto as_on_windows = [&](const char* name, const pem& source) {
    std::string text = "\xEF\xBB\xBF";
    for (const char each : source.text()) text += each == '\n' ? "\r\n" : std::string(1, each);
    return pem::from_file(write_file(scratch / "mes clés" / name, text));
  };
  const tls_identity saved{as_on_windows("cert.pem", pki().server.certificate),
                           as_on_windows("key.pem", pki().server.key)};
  CHECK(meet(tls_context::client({.roots = as_on_windows("root.pem", pki().root.certificate)}),
             tls_context::server({.identity = saved}))
            .client.has_value());

  CHECK_CONTAINS(trouble_with({saved.key, saved.certificate}), "key.pem\" holds no certificate");
  CHECK_CONTAINS(trouble_with({saved.certificate, saved.certificate}),
                 "cert.pem\" holds no private key");
  CHECK_CONTAINS(trouble_with({saved.certificate, pki().root.key}), "key values mismatch");
  CHECK_CONTAINS(trouble_with({pem::from_text(saved.certificate.text().substr(0, 200)), saved.key}),
                 "damaged");
  const std::string locked = detail::text_written_by([&](BIO* out) {
    PEM_write_bio_PrivateKey(out, detail::key_in(saved.key).get(), EVP_aes_128_cbc(),
                             reinterpret_cast<const unsigned char*>("open"), 4, nullptr, nullptr);
  });
  CHECK_CONTAINS(trouble_with({saved.certificate, pem::from_text(locked)}), "needs a password");
  const auto reading = [](const std::string& path) {
    return message_thrown_by<std::system_error>([&] { static_cast<void>(pem::from_file(path)); });
  };
  CHECK_CONTAINS(reading(scratch / "none.pem"), "none.pem\": No such file");
  CHECK_CONTAINS(reading("/dev/zero"), "too large");
  // An empty file of roots must never come to mean "the system's".
  CHECK(code_thrown_by([&] {
          static_cast<void>(
              tls_context::client({.roots = pem::from_file(write_file(scratch / "empty", ""))}));
        }) == errc::tls_failed);
}

TEST_CASE("handshake() ends though a receive was started before it, and still waits") {
  simulate([]() -> task<> {
    auto [near, far] = socket_pair();
    tls_stream client(std::move(near), pki().trusting, "localhost");
    tls_stream server(std::move(far), pki().serving);
    std::array<char, 1> room{};
    completion_set<1> set;
    auto reply = set.start(client.receive(room));
    co_await with_timeout(1s, when_all(client.handshake(), server.handshake()));
    CHECK(reply.is_active());
  });
}

TEST_CASE("a peer that sends record after record with no data in it does not keep the thread") {
  static SSL* peers_session = nullptr;
  const auto serving = tls_context::server({.identity = pki().server});
  SSL_CTX_set_info_callback(serving.native_handle(),
                            [](const SSL* session, int /*where*/, int /*value*/) {
                              peers_session = const_cast<SSL*>(session);
                            });
  simulate([&]() -> task<> {
    auto [near, far] = socket_pair();
    const int wire = far.native_handle();
    tls_stream client(std::move(near), pki().trusting, "localhost");
    tls_stream server(std::move(far), serving);
    co_await when_all(client.handshake(), server.handshake());

    BIO* gathered = BIO_new(BIO_s_mem());
    SSL_set0_wbio(peers_session, gathered);
    while (BIO_ctrl_pending(gathered) < 100'000) {
      SSL_key_update(peers_session, SSL_KEY_UPDATE_NOT_REQUESTED);
      SSL_do_handshake(peers_session);
    }
    SSL_write(peers_session, "!", 1);
    std::string records(BIO_ctrl_pending(gathered), ' ');
    BIO_read(gathered, records.data(), static_cast<int>(records.size()));
    REQUIRE(::write(wire, records.data(), records.size()) == std::ssize(records));

    std::array<char, 1> room{};
    completion_set<1> set;
    auto received = set.start(client.receive(room));
    CHECK(received.is_active());  // though all of it was there to be read
    co_await set.wait_all();
    CHECK((received.finish() == 1 && room[0] == '!'));
  });
}

}  // namespace orrery::testing
