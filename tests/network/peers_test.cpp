// The example servers and the client, against other people's programs: curl and openssl.
#include <regex>
#include <thread>

#include "network.hpp"

namespace orrery::testing {
namespace {

using words = std::vector<std::string>;

std::string example(const char* name) {
  return build_folder() / "examples" / name;
}

// A program that says which port it has taken.
class server_process {
 public:
  explicit server_process(words arguments, std::filesystem::path folder = {})
      : process_(
            {.arguments = std::move(arguments), .folder = std::move(folder), .capture = true}) {
    const std::regex announcement(R"((?:listening on|ACCEPT) 127\.0\.0\.1:(\d+)\n)");
    std::string said;
    std::smatch found;
    for (; !std::regex_search(said, found, announcement); said = process_.output()) {
      if (process_.poll()) FAIL("the server ended: " << process_.errors());
      std::this_thread::sleep_for(2ms);
    }
    port = static_cast<std::uint16_t>(std::stoi(found[1]));
  }

  [[nodiscard]] std::string url(std::string_view path = "/") const {
    return fmt::format("https://localhost:{}{}", port, path);
  }
  void interrupt() { process_.send_signal(SIGINT); }

  void check_stops_well() {
    CHECK(process_.wait().succeeded());
    CHECK(process_.output().ends_with("stopped\n"));
    CHECK(process_.errors().empty());
  }

  std::uint16_t port = 0;

 private:
  host::process process_;
};

struct saved_identity {
  explicit saved_identity(const tls_identity& identity = pki().server) {
    write_file(certificate, identity.certificate.text());
    write_file(key, identity.key.text());
    write_file(root, pki().root.certificate.text());
  }

  [[nodiscard]] server_process ours() const {
    return server_process({example("https_server"), "0", certificate, key});
  }
  [[nodiscard]] server_process openssls(const words& more) const {
    words arguments = {"openssl",   "s_server",    "-accept",   "127.0.0.1:0", "-cert",
                       certificate, "-cert_chain", certificate, "-key",        key};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return server_process(arguments, scratch.path());
  }
  [[nodiscard]] program_result get(const std::string& url) const {
    return run_program({.arguments = {example("https_get"), url, "--ca", root}});
  }
  [[nodiscard]] program_result curl(words more) const {
    more.insert(more.begin(), {"curl", "-q", "-sS", "-4", "--noproxy", "*", "--cacert", root});
    return run_program({.arguments = more});
  }

  temporary_folder scratch;
  std::string certificate = scratch / "cert.pem";
  std::string key = scratch / "key.pem";
  std::string root = scratch / "root.pem";
};

task<std::string> line_from(buffered_reader& reader) {
  std::string line = "(the end)";
  co_await reader.read_line(line);
  co_return line;
}

}  // namespace

TEST_CASE("curl talks to https_server on TLS 1.2 and 1.3, with keep-alive and large bodies") {
  const saved_identity files;
  server_process server = files.ours();
  for (const char* version : {"1.2", "1.3"}) {
    const auto ran = files.curl({fmt::format("--tlsv{}", version), "--tls-max", version, "-w",
                                 "%{num_connects} ", server.url(), server.url("/?again")});
    CHECK(ran.errors.empty());
    CHECK(ran.output == "Hello from Orrery.\n1 Hello from Orrery.\n0 ");
  }
  const std::string body = "@" + write_file(files.scratch / "body", flood()).string();
  CHECK((files.curl({"--data-binary", body, server.url("/echo")}).output == flood()));
  CHECK(
      (files.curl({"--data-binary", body, "-H", "Transfer-Encoding: chunked", server.url("/echo")})
           .output == flood()));
  CHECK(files.curl({"--fail", server.url("/nowhere")}).exit.status == 22);
  CHECK_CONTAINS(files.curl({"-H", "Long: " + std::string(9000, 'x'), server.url()}).output,
                 "limit");
  CHECK_FALSE(files.curl({fmt::format("http://127.0.0.1:{}/", server.port)}).exit.succeeded());
  CHECK(files.get(server.url()).output == "Hello from Orrery.\n");
  server.interrupt();
  server.check_stops_well();
}

TEST_CASE("openssl s_client verifies https_server, agrees on ALPN, and gets its close_notify") {
  const saved_identity files;
  server_process server = files.ours();
  const auto request =
      write_file(files.scratch / "request", "GET / HTTP/1.1\r\nConnection: close\r\n\r\n");
  for (const char* version : {"-tls1_2", "-tls1_3"}) {
    const auto ran = run_program(
        {.arguments = {"sh", "-c", R"(exec "$@" < "$0")", request, "openssl", "s_client", version,
                       "-connect", fmt::format("127.0.0.1:{}", server.port), "-CAfile", files.root,
                       "-verify_hostname", "localhost", "-verify_return_error", "-alpn",
                       "h2,http/1.1", "-ign_eof"}});
    INFO(ran.errors);
    CHECK(ran.exit.succeeded());
    for (const char* part :
         {"Verification: OK", "ALPN protocol: http/1.1", "Hello from Orrery.\n", "\nclosed\n"})
      CHECK_CONTAINS(ran.output, part);
  }
}

TEST_CASE("https_get fetches from openssl s_server on TLS 1.2 and 1.3") {
  const saved_identity files;
  write_file(files.scratch / "large", flood());
  for (const char* version : {"-tls1_2", "-tls1_3"}) {
    const server_process server = files.openssls({version, "-WWW"});
    const auto ran = files.get(server.url("/large"));
    INFO(ran.errors);
    CHECK((ran.exit.succeeded() && ran.output == flood()));
  }
}

TEST_CASE(
    "https_get refuses an expired, a self-signed and a wrong-host certificate, with the reason") {
  const std::vector<std::pair<tls_identity, std::string>> cases = {
      {make_certificate("localhost", {.issuer = &pki().root, .lifetime = -1h}),
       "certificate has expired"},
      {make_certificate("localhost"), "self-signed certificate"},
      {make_certificate("other.test", {.issuer = &pki().root}), "hostname mismatch"}};
  for (const auto& [identity, reason] : cases) {
    const saved_identity files(identity);
    const server_process server = files.openssls({"-www"});
    const auto ran = files.get(server.url());
    CHECK((ran.exit.status == 1 && ran.output.empty()));
    CHECK_CONTAINS(ran.errors, reason);
  }
}

TEST_CASE(
    "https_get reads chunks, and exits with 1 for a body that is cut short, a bad status or a bad "
    "URL") {
  const saved_identity files;
  const server_process server =
      files.openssls({"-HTTP"});  // which serves each file as a whole response
  const auto get = [&](std::string_view response) {
    write_file(files.scratch / "response", response);
    const auto ran = files.get(server.url("/response"));
    return fmt::format("{} {} {}", ran.exit.status, ran.output, ran.errors);
  };
  CHECK(get("HTTP/1.1 103 Soon\r\n\r\nHTTP/1.1 200 OK\r\nTransfer-Encoding: Chunked\r\n\r\n"
            "2;x=y\r\nab\r\nA\r\n0123456789\r\n0\r\nTrailer: 1\r\n\r\n") == "0 ab0123456789 ");
  CHECK_CONTAINS(get("HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\nabc"),
                 "1 abc https_get: the body: truncated");
  CHECK_CONTAINS(get("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n"),
                 "1 ab https_get: truncated");
  CHECK_CONTAINS(get("HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n"),
                 "1  https_get: the server answered with status 404");
  CHECK_CONTAINS(get("SSH-2.0\r\n\r\n"), "did not answer in HTTP");
  for (const char* url :
       {"http://localhost/", "https://", "https://localhost:99999/", "https://a b/"})
    CHECK_CONTAINS(files.get(url).errors, "a URL has the form");
}

TEST_CASE(
    "on Ctrl-C https_server answers the request in hand, and closes an idle client politely") {
  const saved_identity files;
  server_process server = files.ours();
  run([&]() -> task<> {
    tls_stream idle(co_await connect(address::loopback(server.port)), pki().trusting, "localhost");
    tls_stream busy(co_await connect(address::loopback(server.port)), pki().trusting, "localhost");
    for (tls_stream* each : {&idle, &busy}) {
      co_await each->send_all(
          "POST /echo HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 4\r\n\r\n");
      CHECK_AWAITED(receive_text(*each, 25), "HTTP/1.1 100 Continue\r\n\r\n");
      if (each == &idle) co_await idle.send_all("done");
    }
    server.interrupt();
    const std::string answered = co_await receive_to_end(idle);
    CHECK(answered.ends_with("done"));
    co_await busy.send_all("late");
    const std::string drained = co_await receive_to_end(busy);
    CHECK(drained.ends_with("\r\n\r\nlate"));
  });
  server.check_stops_well();
}

TEST_CASE("echo_server echoes, outlives a client that resets, and drains on Ctrl-C") {
  server_process server({example("echo_server"), "0"});
  run([&]() -> task<> {
    stream_socket rude = co_await connect(address::loopback(server.port));
    stream_socket client = co_await connect("localhost", server.port);
    co_await rude.send_all("never mind");
    rude.abort();
    const auto [sent, heard] =
        co_await when_all(client.send_all(flood()), receive_text(client, flood().size()));
    CHECK((heard == flood()));
    server.interrupt();
    CHECK_AWAITED(is_at_end(client), true);
  });
  server.check_stops_well();
  const auto bad = run_program({.arguments = {example("echo_server"), "80a"}});
  CHECK(bad.exit.status == 1);
  CHECK_CONTAINS(bad.errors, "\"80a\" is not a port");
}

TEST_CASE("chat_server passes lines on as text, shows a rambler the door, and says when it stops") {
  server_process server({example("chat_server"), "0"});
  run([&]() -> task<> {
    stream_socket first = co_await connect(address::loopback(server.port));
    buffered_reader hears(first);
    CHECK_AWAITED(line_from(hears), "* you are guest 1");
    stream_socket second = co_await connect(address::loopback(server.port));
    CHECK_AWAITED(line_from(hears), "* guest 2 has joined");
    co_await second.send_all("h\x1b[2Jé\r\n");
    CHECK_AWAITED(line_from(hears), "guest 2: h?[2Jé");
    co_await first.send_all("hello\n");
    const std::string expected = "* you are guest 2\nguest 1: hello\n";
    CHECK_AWAITED(receive_text(second, expected.size()), expected);

    co_await second.send_all(std::string(2000, 'z'));
    CHECK_AWAITED(is_at_end(second), true);
    second.close();
    CHECK_AWAITED(line_from(hears), "* guest 2 has left");
    server.interrupt();
    CHECK_AWAITED(line_from(hears), "* the server is stopping");
    CHECK_AWAITED(line_from(hears), "(the end)");
  });
  server.check_stops_well();
}

}  // namespace orrery::testing
