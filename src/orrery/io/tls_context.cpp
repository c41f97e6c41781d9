#include "orrery/io/tls_context.hpp"

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include "orrery/core/errors.hpp"
#include "orrery/io/openssl.hpp"

namespace orrery {
namespace {

using detail::require;

void present(SSL_CTX* native, const tls_identity& identity) {
  if (identity.certificate.empty() || identity.key.empty())
    throw usage_error("a tls_identity needs both a certificate and its key.");
  const auto chain = detail::certificates_in(identity.certificate);
  for (const auto& each : chain) {
    const bool is_own = each == chain.front();
    require((is_own ? SSL_CTX_use_certificate(native, each.get())
                    : SSL_CTX_ctrl(native, SSL_CTRL_CHAIN_CERT, 1, each.get())) == 1,
            "using the certificate in " + identity.certificate.origin());
  }
  const auto key = detail::key_in(identity.key);
  require(X509_check_private_key(chain.front().get(), key.get()) == 1 &&
              SSL_CTX_use_PrivateKey(native, key.get()) == 1,
          fmt::format("using the key in {} for the certificate in {}", identity.key.origin(),
                      identity.certificate.origin()));
}

void trust(SSL_CTX* native, const pem& roots, bool for_clients) {
  for (const auto& each : detail::certificates_in(roots)) {
    require(X509_STORE_add_cert(SSL_CTX_get_cert_store(native), each.get()) == 1 &&
                (!for_clients || SSL_CTX_add_client_CA(native, each.get()) == 1),
            "trusting the certificates in " + roots.origin());
  }
}

// Each name follows a byte that gives its length.
std::string alpn_list(const std::vector<std::string>& protocols) {
  std::string list;
  for (const std::string& name : protocols) {
    if (name.empty() || name.size() > 255)
      throw usage_error(
          fmt::format("\"{}\" is no name for a protocol, which has from 1 to 255 bytes.", name));
    list += static_cast<char>(name.size()) + name;
  }
  return list;
}

const unsigned char* bytes_of(const std::string& text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

int choose_protocol(SSL* /*session*/, const unsigned char** chosen, unsigned char* chosen_size,
                    const unsigned char* offered, unsigned offered_size, void* list) {
  const auto& ours = *static_cast<const std::string*>(list);
  const int found =
      SSL_select_next_proto(const_cast<unsigned char**>(chosen), chosen_size, bytes_of(ours),
                            static_cast<unsigned>(ours.size()), offered, offered_size);
  return found == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_ALERT_FATAL;
}

// A stream keeps the SSL_CTX alive after the last tls_context has gone, so that must own the list.
void serve_protocols(SSL_CTX* native, std::string list) {
  static const int slot = SSL_CTX_get_ex_new_index(
      0, nullptr, nullptr, nullptr, [](void*, void* kept, CRYPTO_EX_DATA*, int, long, void*) {
        delete static_cast<std::string*>(kept);
      });
  auto kept = std::make_unique<std::string>(std::move(list));
  require(SSL_CTX_set_ex_data(native, slot, kept.get()) == 1, "setting up ALPN");
  SSL_CTX_set_alpn_select_cb(native, choose_protocol, kept.release());
}

}  // namespace

tls_context::tls_context(bool is_server)
    : native_(SSL_CTX_new(is_server ? TLS_server_method() : TLS_client_method()), SSL_CTX_free),
      is_server_(is_server) {
  SSL_CTX* native = native_.get();
  require(native != nullptr, "setting up TLS");
  ERR_clear_error();
  // The system's own floor stands where it is higher.
  if (SSL_CTX_get_min_proto_version(native) < TLS1_2_VERSION)
    SSL_CTX_set_min_proto_version(native, TLS1_2_VERSION);
  // A send then reports each record as it goes out, which is what makes transferred() true.
  SSL_CTX_set_mode(native, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  // A second handshake in the middle of a stream could change who the peer is.
  SSL_CTX_set_options(native, SSL_OP_NO_RENEGOTIATION);
  // Without it, the header and the body of each record cost a system call each.
  SSL_CTX_set_read_ahead(native, 1);
  // Clients resume by ticket, so a server has no need to remember them.
  SSL_CTX_set_session_cache_mode(native, SSL_SESS_CACHE_OFF);
}

tls_context tls_context::client(const tls_client_options& chosen) {
  tls_context made(false);
  SSL_CTX* native = made.native_handle();
  SSL_CTX_set_verify(native, SSL_VERIFY_PEER, nullptr);
  if (chosen.roots.empty()) {
    require(SSL_CTX_set_default_verify_paths(native) == 1,
            "finding the system's trusted certificates");
  } else {
    trust(native, chosen.roots, false);
  }
  if (!chosen.identity.certificate.empty() || !chosen.identity.key.empty())
    present(native, chosen.identity);
  if (const std::string list = alpn_list(chosen.protocols); !list.empty()) {
    // Unlike its neighbours, this one says 0 for success.
    require(
        SSL_CTX_set_alpn_protos(native, bytes_of(list), static_cast<unsigned>(list.size())) == 0,
        "setting up ALPN");
  }
  return made;
}

tls_context tls_context::server(const tls_server_options& chosen) {
  tls_context made(true);
  SSL_CTX* native = made.native_handle();
  present(native, chosen.identity);
  if (!chosen.protocols.empty()) serve_protocols(native, alpn_list(chosen.protocols));
  if (!chosen.client_roots.empty()) {
    trust(native, chosen.client_roots, true);
    SSL_CTX_set_verify(native, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
    // A server that verifies its clients and has no such name fails every client that resumes.
    const std::string name = "orrery";
    SSL_CTX_set_session_id_context(native, bytes_of(name), static_cast<unsigned>(name.size()));
  }
  return made;
}

}  // namespace orrery
