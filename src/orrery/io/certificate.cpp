#include "orrery/io/certificate.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>
#include <unistd.h>

#include <array>

#include "orrery/core/unique_descriptor.hpp"
#include "orrery/io/address.hpp"
#include "orrery/io/openssl.hpp"

namespace orrery {
namespace {

using detail::not_null;
using detail::owned;

void add_extension(X509* made, X509* issuer, int kind, const std::string& value) {
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, made, nullptr, nullptr, 0);
  const owned<X509_EXTENSION, X509_EXTENSION_free> extension(
      X509V3_EXT_nconf_nid(nullptr, &context, kind, value.c_str()));
  detail::require(extension != nullptr && X509_add_ext(made, extension.get(), -1) == 1,
                  "making a certificate");
}

void fill_in(X509* made, const std::string& name, EVP_PKEY* key, std::chrono::seconds lifetime) {
  constexpr std::chrono::seconds leeway =
      std::chrono::hours(1);  // for a peer whose clock is behind
  std::uint64_t serial = 0;
  detail::require(
      RAND_bytes(reinterpret_cast<unsigned char*>(&serial), sizeof serial) == 1 &&
          ASN1_INTEGER_set_uint64(X509_get_serialNumber(made), serial) == 1 &&
          X509_set_version(made, X509_VERSION_3) == 1 && X509_set_pubkey(made, key) == 1 &&
          X509_gmtime_adj(X509_getm_notBefore(made), (std::min(lifetime, {}) - leeway).count()) !=
              nullptr &&
          X509_gmtime_adj(X509_getm_notAfter(made), lifetime.count()) != nullptr &&
          X509_NAME_add_entry_by_txt(X509_get_subject_name(made), "CN", MBSTRING_UTF8,
                                     reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1,
                                     0) == 1,
      fmt::format("making a certificate for \"{}\"", name));
}

}  // namespace

pem pem::from_file(const std::string& path) {
  constexpr std::size_t largest = std::size_t{16} << 20U;
  const std::string origin = fmt::format("\"{}\"", path);
  const std::string doing = "reading " + origin;
  const unique_descriptor file(
      detail::checked(::open(path.c_str(), O_RDONLY | O_CLOEXEC), doing.c_str()));
  std::string text;
  std::array<char, 4096> block{};
  while (const int count = detail::checked(
             static_cast<int>(::read(file.get(), block.data(), block.size())), doing.c_str())) {
    text.append(block.data(), static_cast<std::size_t>(count));
    if (text.size() > largest)
      throw std::system_error(std::make_error_code(std::errc::file_too_large), doing);
  }
  return {std::move(text), origin};
}

tls_identity make_certificate(const std::string& name, const certificate_options& chosen) {
  const owned<EVP_PKEY, EVP_PKEY_free> key(
      not_null(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256")));
  const owned<X509, X509_free> made(not_null(X509_new()));
  fill_in(made.get(), name, key.get(), chosen.lifetime);

  std::vector<owned<X509, X509_free>> chain;
  owned<EVP_PKEY, EVP_PKEY_free> issuer_key;
  if (chosen.issuer != nullptr) {
    chain = detail::certificates_in(chosen.issuer->certificate);
    issuer_key = detail::key_in(chosen.issuer->key);
  }
  X509* issuer = chain.empty() ? made.get() : chain.front().get();
  add_extension(made.get(), issuer, NID_basic_constraints,
                chosen.is_authority ? "critical,CA:TRUE" : "critical,CA:FALSE");
  add_extension(made.get(), issuer, NID_subject_key_identifier, "hash");
  if (!chain.empty()) add_extension(made.get(), issuer, NID_authority_key_identifier, "keyid");
  if (chosen.is_authority) {
    add_extension(made.get(), issuer, NID_key_usage, "critical,keyCertSign");
  } else {
    add_extension(made.get(), issuer, NID_subject_alt_name,
                  (address::parse(name, 0) ? "IP:" : "DNS:") + name);
  }
  detail::require(
      X509_set_issuer_name(made.get(), X509_get_subject_name(issuer)) == 1 &&
          X509_sign(made.get(), chain.empty() ? key.get() : issuer_key.get(), EVP_sha256()) > 0,
      "signing a certificate");

  const auto write_chain = [&](BIO* out) {
    PEM_write_bio_X509(out, made.get());
    // The root is left out: a peer has it already, or does not trust it.
    for (const auto& above : chain) {
      if (X509_self_signed(above.get(), 0) != 1) PEM_write_bio_X509(out, above.get());
    }
  };
  const auto write_key = [&](BIO* out) {
    PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
  };
  return {pem::from_text(detail::text_written_by(write_chain)),
          pem::from_text(detail::text_written_by(write_key))};
}

}  // namespace orrery
