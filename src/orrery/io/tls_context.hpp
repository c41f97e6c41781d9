// tls_context: whom to trust and what to present, shared by any number of streams and threads.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "orrery/io/certificate.hpp"

struct ssl_ctx_st;

namespace orrery {

struct tls_client_options {
  pem roots = {};                           // certificates to trust instead of the system's
  std::vector<std::string> protocols = {};  // to offer by ALPN
  tls_identity identity = {};               // for a server that asks for one
};

struct tls_server_options {
  tls_identity identity = {};
  std::vector<std::string> protocols = {};  // by ALPN, the favourite first
  pem client_roots = {};  // if given, each client must show a certificate from these
};

// Nothing below TLS 1.2 is taken. A client always checks the server's chain and name: to reach a
// server with a self-signed certificate, give that certificate as `roots`.
class tls_context {
 public:
  // These read their files at once, and throw std::system_error with the file's name and the
  // reason.
  [[nodiscard]] static tls_context client(const tls_client_options& chosen = {});
  [[nodiscard]] static tls_context server(const tls_server_options& chosen);

  [[nodiscard]] bool is_server() const noexcept { return is_server_; }

  // OpenSSL's SSL_CTX, for what the options don't cover. Change it before it is first used.
  [[nodiscard]] ssl_ctx_st* native_handle() const noexcept { return native_.get(); }

 private:
  explicit tls_context(bool is_server);

  std::shared_ptr<ssl_ctx_st> native_;
  bool is_server_;
};

}  // namespace orrery
