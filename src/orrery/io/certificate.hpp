// Certificates and keys: read from PEM files, or made on the spot for a test or a lesson.
#pragma once

#include <chrono>
#include <string>
#include <utility>

namespace orrery {

// The text of one key, or of any number of certificates.
class pem {
 public:
  pem() = default;

  // Reads the file now. Throws std::system_error, also for one above 16 MiB.
  [[nodiscard]] static pem from_file(const std::string& path);
  [[nodiscard]] static pem from_text(std::string text) {
    return {std::move(text), "the given text"};
  }

  [[nodiscard]] bool empty() const noexcept { return origin_.empty(); }
  [[nodiscard]] const std::string& text() const noexcept { return text_; }
  [[nodiscard]] const std::string& origin() const noexcept { return origin_; }  // for messages

 private:
  pem(std::string text, std::string origin) noexcept
      : text_(std::move(text)), origin_(std::move(origin)) {}

  std::string text_;
  std::string origin_;
};

struct tls_identity {
  pem certificate = {};  // the rest of its chain may follow it
  pem key = {};          // with no password
};

struct certificate_options {
  const tls_identity* issuer = nullptr;  // with none, it signs itself
  bool is_authority = false;             // it may issue others, and stands for no host
  std::chrono::seconds lifetime = std::chrono::hours(24);  // below zero, it has expired already
};

// A new P-256 key, and a certificate for a host's name or IP address. Nobody trusts it until it, or
// its issuer, is given as `roots`.
[[nodiscard]] tls_identity make_certificate(const std::string& name,
                                            const certificate_options& chosen = {});

}  // namespace orrery
