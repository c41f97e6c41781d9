// As much of HTTP/1.1 (RFC 9112) as https_server and https_get need: a message's head, and its
// body.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <map>
#include <optional>
#include <orrery/orrery.hpp>
#include <string>
#include <string_view>

namespace http {

[[noreturn]] inline void refuse(const char* why) {
  throw std::system_error(std::make_error_code(std::errc::bad_message), why);
}

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& each : lower)
    each = each >= 'A' && each <= 'Z' ? static_cast<char>(each - 'A' + 'a') : each;
  return lower;
}

inline std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t")));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

inline std::uint64_t number_in(std::string_view text, int base) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
  if (error != std::errc() || end != text.end()) refuse("a length is not a number");
  return number;
}

struct head {
  std::string first_line;
  std::map<std::string, std::string> fields;  // by name in lower case; repeats are joined by commas

  [[nodiscard]] std::string field(const std::string& name) const {
    return fields.contains(name) ? lower_case(fields.at(name)) : "";
  }
  [[nodiscard]] bool says_length() const {
    return fields.contains("content-length") || fields.contains("transfer-encoding");
  }
};

inline orrery::task<std::string> next_line(orrery::buffered_reader& reader) {
  std::string line;
  const bool has_line = co_await reader.read_line(line);
  if (!has_line) throw std::system_error(orrery::errc::truncated);
  co_return line;
}

inline orrery::task<> read_fields(orrery::buffered_reader& reader, head& into) {
  constexpr int most_fields = 100;
  for (int count = 0; count <= most_fields; ++count) {
    const std::string line = co_await next_line(reader);
    if (line.empty()) co_return;
    const std::size_t colon = line.find(':');
    if (colon == std::string::npos || line.find_first_of(" \t") < colon)
      refuse("a field has no name");
    std::string& value = into.fields[lower_case(line.substr(0, colon))];
    value.append(value.empty() ? "" : ",")
        .append(trimmed(std::string_view(line).substr(colon + 1)));
  }
  refuse("the head has too many fields");
}

// Nothing if the stream ends where a message could have begun.
inline orrery::task<std::optional<head>> read_head(orrery::buffered_reader& reader) {
  head read;
  const bool has_begun = co_await reader.read_line(read.first_line);
  if (!has_begun) co_return std::nullopt;
  co_await read_fields(reader, read);
  co_return read;
}

// Passes on `size` bytes, or with no size all until the end. `take` is a task, so it can wait.
template <class Take>
orrery::task<> pass_on(orrery::buffered_reader& reader, std::optional<std::uint64_t> size,
                       Take& take) {
  using namespace std::chrono_literals;
  std::array<char, 16384> block;
  for (std::uint64_t left = size.value_or(UINT64_MAX); left > 0;) {
    const auto room = std::span(block).first(std::min<std::uint64_t>(left, block.size()));
    const std::size_t count = co_await orrery::with_timeout(30s, reader.read_some(room));
    if (count == 0 && size) throw std::system_error(orrery::errc::truncated, "the body");
    if (count == 0) co_return;
    co_await take(std::string_view(block.data(), count));
    left -= count;
  }
}

template <class Take>
orrery::task<> read_body(orrery::buffered_reader& reader, const head& of, Take take) {
  using namespace std::chrono_literals;
  if (!of.fields.contains("transfer-encoding")) {
    std::optional<std::uint64_t> size;
    if (of.says_length()) size = number_in(of.field("content-length"), 10);
    co_return co_await pass_on(reader, size, take);
  }
  // With both, two programs could disagree on where the message ends.
  if (of.field("transfer-encoding") != "chunked" || of.fields.contains("content-length"))
    refuse("the length of the body is unclear");
  for (;;) {
    const std::string line = co_await orrery::with_timeout(30s, next_line(reader));
    const std::uint64_t size =
        number_in(trimmed(std::string_view(line).substr(0, line.find(';'))), 16);
    if (size == 0) break;
    co_await pass_on(reader, size, take);
    const std::string rest = co_await orrery::with_timeout(30s, next_line(reader));
    if (!rest.empty()) refuse("a chunk is longer than it says");
  }
  head trailers;
  co_await orrery::with_timeout(30s, read_fields(reader, trailers));
}

}  // namespace http
