#pragma once
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "matrix/ops.h"

namespace hearken {

class EncoderOps;

// An allocation failed. The backend is still usable, so the caller may try again with less.
class OutOfMemory : public Error {
 public:
  using Error::Error;
};

// A device that does a network's arithmetic. The public functions check their arguments, once
// for all devices, and pass on nothing empty; a device supplies only the private ones. One
// thread at a time may use a backend. Ops take effect in order, but one that returns nothing to
// the host may return before it has run; host arguments are not used after the call.
class Backend {
 public:
  explicit Backend(Precision precision) : precision_(precision) {}
  virtual ~Backend() = default;

  Precision precision() const { return precision_; }
  virtual bool is_gpu() const = 0;

  // For logs, as in "CPU (avx2, 4 threads)".
  virtual std::string Description() const = 0;

  // The bytes that the device could still allocate.
  virtual size_t FreeMemory() const = 0;
  // Caps what DeviceBuffers may hold together. Batches are planned so that scratch memory fits too.
  void LimitMemory(size_t bytes) { limit_ = bytes; }
  bool has_memory_limit() const { return limit_ != SIZE_MAX; }
  // What a batch may plan to use: within the cap, and with a margin for the rest of the process.
  size_t SpareMemory() const;
  // The bytes that an op keeps for itself, beyond its arguments. The backend holds on to the most
  // that each kind of op has needed, until ReleaseScratch.
  virtual size_t LstmScratchBytes(const LstmShape& shape, Pass pass,
                                  const BatchLayout& batch) const = 0;
  virtual size_t CtcScratchBytes(const BatchLayout& batch, const Ragged<int32_t>& labels) const = 0;
  virtual void ReleaseScratch() = 0;

  // Waits for every op and upload.
  virtual void Synchronize() = 0;

  void Upload(ConstMatrixView source, DeviceView target);
  // An upload that runs beside the unfinished ops, none of which may touch `target`. The values
  // are there after the next Synchronize.
  void UploadAhead(ConstMatrixView source, DeviceView target);
  void Download(ConstDeviceView source, MatrixView target);
  void Fill(DeviceView target, float value);

  // Packing rearranges a layer's parameters, once after each change, as the device reads them
  // fastest. Ops only read the result, so backends of one device and precision may share it.
  virtual size_t PackedLinearSize(const LinearShape& shape) const = 0;
  void PackLinear(const LinearShape& shape, ConstDeviceView parameters, DeviceView packed);
  void Linear(const LinearArgs& args);
  void LinearGradient(const LinearGradientArgs& args);

  virtual size_t PackedLstmSize(const LstmShape& shape, Pass pass) const = 0;
  void PackLstm(const LstmShape& shape, Pass pass, ConstDeviceView parameters, DeviceView packed);
  virtual int LstmReserveWidth(const LstmShape& shape, Pass pass) const = 0;
  void Lstm(const LstmArgs& args, DeviceView output);
  void LstmGradient(const LstmArgs& args, const LstmGradientArgs& gradients);

  // For Precision::kInt8, in place of PackLinear and PackLstm. The matrices must be quantised.
  void PackQuantized(const LinearShape& shape, const LinearWeights& weights, DeviceView packed);
  void PackQuantized(const LstmShape& shape, std::span<const LstmWeights> directions,
                     DeviceView packed);

  // `output` may be `input`.
  void Activate(Activation activation, ConstDeviceView input, DeviceView output);
  // Turns the gradient by the output into that by the input, for a sigmoid or tanh.
  void ActivationGradient(Activation activation, ConstDeviceView output, DeviceView grad);
  void Dropout(const DropoutArgs& args);
  void GatherRows(const GatherArgs& args);

  std::vector<float> CtcLoss(const CtcArgs& args);
  void AddConsistencyGradient(const ConsistencyArgs& args);
  // The first column that holds each row's largest value.
  std::vector<int32_t> Argmax(ConstDeviceView values);

  // Of a single row.
  double SumOfSquares(ConstDeviceView values);
  void Update(const UpdateArgs& args);
  void MuonUpdate(const MuonArgs& args);

  virtual EncoderOps& encoder_ops() const = 0;

 private:
  friend class DeviceBuffer;
  float* Acquire(size_t count);
  void Return(float* data, size_t count) noexcept;

  virtual float* Allocate(size_t count) = 0;  // Throws OutOfMemory.
  virtual void Free(float* data, size_t count) noexcept = 0;

  virtual void DoUpload(ConstMatrixView source, DeviceView target) = 0;
  virtual void DoUploadAhead(ConstMatrixView source, DeviceView target) = 0;
  virtual void DoDownload(ConstDeviceView source, MatrixView target) = 0;
  virtual void DoFill(DeviceView target, float value) = 0;
  virtual void DoPackLinear(const LinearShape& shape, ConstDeviceView parameters,
                            DeviceView packed) = 0;
  virtual void DoLinear(const LinearArgs& args) = 0;
  virtual void DoLinearGradient(const LinearGradientArgs& args) = 0;
  virtual void DoPackLstm(const LstmShape& shape, Pass pass, ConstDeviceView parameters,
                          DeviceView packed) = 0;
  // Of a state, it writes only the cells.
  virtual void DoLstm(const LstmArgs& args, DeviceView output) = 0;
  virtual void DoLstmGradient(const LstmArgs& args, const LstmGradientArgs& gradients) = 0;
  virtual void DoActivate(Activation activation, ConstDeviceView input, DeviceView output) = 0;
  virtual void DoActivationGradient(Activation activation, ConstDeviceView output,
                                    DeviceView grad) = 0;
  virtual void DoDropout(const DropoutArgs& args) = 0;
  virtual void DoGatherRows(const GatherArgs& args) = 0;
  virtual std::vector<float> DoCtcLoss(const CtcArgs& args) = 0;
  virtual void DoAddConsistencyGradient(const ConsistencyArgs& args) = 0;
  virtual std::vector<int32_t> DoArgmax(ConstDeviceView values) = 0;
  virtual double DoSumOfSquares(ConstDeviceView values) = 0;
  virtual void DoUpdate(const UpdateArgs& args) = 0;
  virtual void DoMuonUpdate(const MuonArgs& args) = 0;

  // Only a device that offers Precision::kInt8 has these.
  virtual void DoPackQuantized(const LinearShape& shape, const LinearWeights& weights,
                               DeviceView packed);
  virtual void DoPackQuantized(const LstmShape& shape, std::span<const LstmWeights> directions,
                               DeviceView packed);

  void CheckLinear(const LinearShape& shape, ConstDeviceView packed) const;
  void CheckLstm(const LstmArgs& args) const;

  Precision precision_;
  size_t limit_ = SIZE_MAX;
  size_t held_ = 0;  // By DeviceBuffers.
};

}  // namespace hearken
