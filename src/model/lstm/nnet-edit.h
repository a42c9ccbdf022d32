#pragma once
#include <span>
#include <string>
#include <vector>

#include "model/lstm/nnet.h"

namespace hearken {

// Drops layers from both ends, with their weights. Throws unless one is left.
void RemoveLayers(int first, int last, Nnet& model);

// Replaces the dropout fields of every BiLSTM. Throws if there is none.
void SetDropout(const DropoutSpec& dropout, Nnet& model);

// Makes the BiLSTM layers latency-controlled, to be trained on. No chunks change nothing.
void SetChunking(Chunking chunking, Nnet& model);

// Adds up rows of weights in double precision.
class WeightSum {
 public:
  void Add(std::span<const float> weights);

  int count() const { return count_; }
  std::vector<float> Sum() const { return DividedBy(1); }
  std::vector<float> Mean() const { return DividedBy(count_); }

 private:
  std::vector<float> DividedBy(int divisor) const;

  std::vector<double> sums_;
  int count_ = 0;
};

// The first of the files' models, with the mean or sum of all their weights.
Nnet AverageModels(std::span<const std::string> names, bool sum);

}  // namespace hearken
