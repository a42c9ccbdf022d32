#include "hub/digest.h"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <openssl/opensslv.h>

#include <array>
#include <cerrno>
#include <memory>
#include <span>
#include <vector>

#include "base/error.h"
#include "base/progress-bar.h"
#include "hub/libraries.h"
#include "io/descriptor.h"

namespace hearken {

#define CRYPTO_CALL(function) HEARKEN_LATE(kCrypto, function)

#if OPENSSL_VERSION_NUMBER >= 0x30000000L
const LateLibrary kCrypto{"libcrypto.so." OPENSSL_MSTR(OPENSSL_SHLIB_VERSION),
                          "checking a download"};
#else
const LateLibrary kCrypto{"libcrypto.so." SHLIB_VERSION_NUMBER, "checking a download"};
#endif

bool IsHex(std::string_view text, size_t digits) {
  return text.size() == digits &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool MatchesEtag(const std::string& path, std::string_view etag) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.is_open()) throw Error("cannot read {}: {}", path, SystemMessage(errno));
  const int64_t size = file.Size().value_or(0);
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(
      CRYPTO_CALL(EVP_MD_CTX_new)(), CRYPTO_CALL(EVP_MD_CTX_free));
  const bool is_git = IsHex(etag, 40);
  const EVP_MD* const method = is_git ? CRYPTO_CALL(EVP_sha1)() : CRYPTO_CALL(EVP_sha256)();
  if (!context || CRYPTO_CALL(EVP_DigestInit_ex)(context.get(), method, nullptr) != 1)
    throw Error("OpenSSL cannot compute the checksum of {}", path);
  if (is_git) {
    const std::string header = fmt::format("blob {}", size);
    CRYPTO_CALL(EVP_DigestUpdate)(context.get(), header.c_str(), header.size() + 1);
  }
  ProgressBar progress;
  std::vector<char> block(1 << 20);
  int64_t done = 0;
  while (const size_t count = file.ReadSome(block.data(), block.size(), path)) {
    CRYPTO_CALL(EVP_DigestUpdate)(context.get(), block.data(), count);
    progress.Show(static_cast<double>(done += count) / static_cast<double>(size),
                  "checking the download");
  }
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned length = 0;
  CRYPTO_CALL(EVP_DigestFinal_ex)(context.get(), digest.data(), &length);
  return fmt::format("{:02x}", fmt::join(std::span(digest).first(length), "")) == etag;
}

}  // namespace hearken
