#include "io/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>
#include <new>

#include "base/error.h"

namespace hearken {
namespace {

constexpr int kGzipWindow = MAX_WBITS + 16;
constexpr int kMemoryLevel = 8;
constexpr size_t kLargestStep = 1 << 30;  // zlib counts in 32 bits.

class GzipSource : public ByteSource {
 public:
  explicit GzipSource(Input compressed) : compressed_(std::move(compressed)) {
    if (inflateInit2(&stream_, kGzipWindow) != Z_OK) throw std::bad_alloc();
  }
  ~GzipSource() override { inflateEnd(&stream_); }

  size_t ReadSome(void* data, size_t size) override {
    size = std::min(size, kLargestStep);
    stream_.next_out = static_cast<Bytef*>(data);
    stream_.avail_out = size;
    while (stream_.avail_out == size) {
      // Tape and block devices pad the last member with zeros.
      while (between_members_ && compressed_.Peek() == 0) compressed_.Skip(1);
      const std::string_view ahead = compressed_.PeekSome();
      if (ahead.empty() && between_members_) break;
      stream_.next_in = reinterpret_cast<const Bytef*>(ahead.data());
      stream_.avail_in = ahead.size();
      const int status = inflate(&stream_, Z_NO_FLUSH);
      compressed_.Skip(ahead.size() - stream_.avail_in);
      between_members_ = status == Z_STREAM_END;
      if (between_members_) {
        inflateReset(&stream_);
      } else if (status != Z_OK) {
        throw Error("the gzip data of {} is {}; make or copy the file again", compressed_.name(),
                    status == Z_BUF_ERROR ? "cut short" : "damaged");
      }
    }
    return size - stream_.avail_out;
  }

  bool IsCheckedAtEnd() const override { return true; }

 private:
  Input compressed_;
  z_stream stream_{};
  bool between_members_ = false;
};

class GzipSink : public ByteSink {
 public:
  explicit GzipSink(std::unique_ptr<ByteSink> compressed) : compressed_(std::move(compressed)) {
    if (deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindow, kMemoryLevel,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  ~GzipSink() override { deflateEnd(&stream_); }

  void Write(const void* data, size_t size) override {
    for (size_t done = 0; done < size; done += kLargestStep) {
      stream_.next_in = static_cast<const Bytef*>(data) + done;
      stream_.avail_in = std::min(size - done, kLargestStep);
      Compress(Z_NO_FLUSH);
    }
  }

  void Close(bool sync) override {
    Compress(Z_FINISH);
    compressed_->Close(sync);
  }

 private:
  void Compress(int flush) {
    do {
      stream_.next_out = buffer_.data();
      stream_.avail_out = buffer_.size();
      HEARKEN_CHECK(deflate(&stream_, flush) != Z_STREAM_ERROR);
      compressed_->Write(buffer_.data(), buffer_.size() - stream_.avail_out);
    } while (stream_.avail_out == 0);
  }

  std::unique_ptr<ByteSink> compressed_;
  z_stream stream_{};
  std::array<Bytef, 64 << 10> buffer_{};
};

}  // namespace

std::unique_ptr<ByteSource> Inflate(Input compressed) {
  return std::make_unique<GzipSource>(std::move(compressed));
}

std::unique_ptr<ByteSink> Deflate(std::unique_ptr<ByteSink> compressed) {
  return std::make_unique<GzipSink>(std::move(compressed));
}

}  // namespace hearken
