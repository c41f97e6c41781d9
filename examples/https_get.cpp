// https_get URL [--ca FILE]: writes the body to standard output. Exits with 1 if anything fails, if
// the body is cut short, or if the status is not a success. It follows no redirect.
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <csignal>
#include <cstdio>
#include <orrery/orrery.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "http.hpp"

using namespace std::chrono_literals;

struct url {
  std::string authority;  // the host and the port, as they were written
  std::string host;
  std::uint16_t port = 443;
  std::string target;
};

bool is_visible(unsigned char each) {
  return each > ' ' && each < 127;
}

url parse_url(std::string_view text) {
  const auto require = [](bool holds) {
    if (!holds) throw std::invalid_argument("a URL has the form https://HOST[:PORT][/PATH]");
  };
  require(http::lower_case(text).starts_with("https://"));
  text = text.substr(0, text.find('#')).substr(8);
  url parsed;
  parsed.host = parsed.authority = text.substr(0, text.find_first_of("/?"));
  text.remove_prefix(parsed.authority.size());
  if (!text.starts_with('/')) parsed.target = "/";
  for (const char each : text) {
    const auto byte = static_cast<unsigned char>(each);
    parsed.target += is_visible(byte) ? std::string(1, each) : fmt::format("%{:02X}", byte);
  }

  std::string& host = parsed.host;
  if (const std::size_t colon = host.rfind(':');
      colon != std::string::npos && !host.ends_with(']')) {
    const auto [end, error] = std::from_chars(&host[colon + 1], &host[host.size()], parsed.port);
    require(error == std::errc() && *end == '\0');
    host.erase(colon);
  }
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  require(!host.empty() && host.find('@') == std::string::npos &&
          std::ranges::all_of(host, is_visible));
  return parsed;
}

// Standard output may be a slow pipe. One that is writable takes PIPE_BUF bytes without blocking.
orrery::task<> write_out(std::string_view bytes) {
  while (!bytes.empty()) {
    co_await orrery::writable(STDOUT_FILENO);
    const ssize_t count =
        ::write(STDOUT_FILENO, bytes.data(), std::min<std::size_t>(bytes.size(), PIPE_BUF));
    if (count < 0) throw std::system_error(errno, std::system_category(), "writing the body");
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

orrery::task<> get(url from, orrery::tls_context tls) {
  orrery::tls_stream server(
      co_await orrery::with_timeout(30s, orrery::connect(from.host, from.port)), tls, from.host);
  co_await orrery::with_timeout(30s, server.handshake());
  co_await orrery::with_timeout(
      30s, server.send_all(fmt::format("GET {} HTTP/1.1\r\nHost: {}\r\nConnection: close\r\n\r\n",
                                       from.target, from.authority)));

  orrery::buffered_reader reader(server);
  std::optional<http::head> reply;
  std::string status;
  do {
    reply = co_await orrery::with_timeout(30s, http::read_head(reader));
    if (!reply || !reply->first_line.starts_with("HTTP/1.") || reply->first_line.size() < 12)
      throw std::runtime_error("the server did not answer in HTTP");
    status = std::to_string(http::number_in(reply->first_line.substr(9, 3), 10));
  } while (status.starts_with('1'));  // a word in passing, before the real answer

  if (status != "204" && status != "304") co_await http::read_body(reader, *reply, write_out);
  if (!status.starts_with('2'))
    throw std::runtime_error("the server answered with status " + status);
  // The body is whole, so it no longer matters how the server takes its leave.
  const orrery::result<> farewell = co_await orrery::as_result(server.shutdown(1s));
  if (farewell.failed()) orrery::mark(farewell.message());
}

orrery::task<> get_unless_interrupted(url from, orrery::tls_context tls) {
  orrery::signal_set stop_signals{SIGINT, SIGTERM};
  auto first = co_await orrery::race(get(std::move(from), std::move(tls)), stop_signals.next());
  if (!first.get<0>()) throw std::runtime_error("interrupted");
}

int main(int argc, char** argv) try {
  std::vector<std::string> words(argv + 1, argv + argc);
  orrery::tls_client_options options{.protocols = {"http/1.1"}};
  if (const auto flag = std::ranges::find(words, "--ca"); words.end() - flag >= 2) {
    options.roots = orrery::pem::from_file(flag[1]);
    words.erase(flag, flag + 2);
  }
  if (words.size() != 1) throw std::invalid_argument("usage: https_get URL [--ca FILE]");
  orrery::run(
      get_unless_interrupted(parse_url(words.front()), orrery::tls_context::client(options)));
} catch (const std::exception& error) {
  fmt::print(stderr, "https_get: {}\n", error.what());
  return 1;
}
