// https_server PORT CERT KEY [ADDRESS]: answers GET / with a greeting, and POST /echo with its
// body.
//
// On Ctrl-C an idle connection is closed politely, and a request that has come is answered first.
#include <orrery/orrery.hpp>
#include <string>

#include "http.hpp"
#include "serving.hpp"

using namespace std::chrono_literals;

struct response {
  std::string_view status;
  std::string body;
  bool closes = false;
  bool is_head = false;
};

orrery::task<> send(orrery::stream& client, response answer) {
  co_await client.send_all(
      fmt::format("HTTP/1.1 {}\r\nContent-Type: text/plain; "
                  "charset=utf-8\r\nX-Content-Type-Options: nosniff\r\n"
                  "Content-Length: {}\r\n{}\r\n{}",
                  answer.status, answer.body.size(), answer.closes ? "Connection: close\r\n" : "",
                  answer.is_head ? "" : answer.body));
}

response route(std::string_view method, std::string_view path, std::string body) {
  if (path == "/" && (method == "GET" || method == "HEAD"))
    return {"200 OK", "Hello from Orrery.\n"};
  if (path == "/echo" && method == "POST") return {"200 OK", std::move(body)};
  return {"404 Not Found", "There is GET /, and POST /echo.\n"};
}

// Gives whether the connection can take another request.
orrery::task<bool> answer(orrery::stream& client, orrery::buffered_reader& reader,
                          http::head request) {
  constexpr std::size_t largest_body = 1 << 20;
  const std::string_view line = request.first_line;
  const std::size_t gap = line.find(' ');
  const std::size_t last_gap = line.rfind(' ');
  if (gap == last_gap || !line.substr(last_gap).starts_with(" HTTP/1."))
    http::refuse("this is not HTTP/1");

  std::string body;
  if (request.says_length()) {
    if (request.field("expect") == "100-continue")
      co_await client.send_all("HTTP/1.1 100 Continue\r\n\r\n");
    co_await http::read_body(reader, request, [&body](std::string_view part) -> orrery::task<> {
      if (body.append(part).size() > largest_body) http::refuse("the body is above 1 MiB");
      co_return;
    });
  }
  const std::string_view target = line.substr(gap + 1, last_gap - gap - 1);
  response reply = route(line.substr(0, gap), target.substr(0, target.find('?')), std::move(body));
  reply.is_head = line.starts_with("HEAD ");
  const bool stays =
      !line.ends_with("1.0") && request.field("connection").find("close") == std::string::npos;
  reply.closes = !stays;
  co_await send(client, std::move(reply));
  co_return stays;
}

orrery::task<> answer_requests(orrery::stream& client) {
  orrery::buffered_reader reader(client, 8192);
  // One deadline is for the whole head, so a client can't hold its place by dripping bytes.
  while (auto request = co_await orrery::with_timeout(30s, http::read_head(reader))) {
    const bool stays = co_await orrery::shield(
        orrery::with_timeout(10s, answer(client, reader, std::move(*request))));
    if (!stays) break;
  }
}

orrery::task<> converse(orrery::connection client, orrery::tls_context tls) {
  co_await orrery::with_timeout(10s, client.upgrade(tls));
  const orrery::result<> ended = co_await orrery::as_result(answer_requests(client));
  if (ended.error() == std::errc::bad_message || ended.error() == orrery::errc::too_long)
    co_await orrery::with_timeout(1s,
                                  send(client, {"400 Bad Request", ended.message() + '\n', true}));
  co_await orrery::shield(client.shutdown(1s));
}

int main(int argc, char** argv) try {
  if (argc < 4 || argc > 5)
    throw std::invalid_argument("usage: https_server PORT CERT KEY [ADDRESS]");
  const auto tls = orrery::tls_context::server(
      {.identity = {orrery::pem::from_file(argv[2]), orrery::pem::from_file(argv[3])},
       .protocols = {"http/1.1", "http/1.0"}});
  orrery::run(serve(address_to_serve(argv[1], argv[4]), [&tls](orrery::connection client) {
    return converse(std::move(client), tls);
  }));
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
