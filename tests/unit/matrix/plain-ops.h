#pragma once
#include <span>
#include <vector>

#include "matrix/ops.h"

// The ops as their definitions have them, in plain double-precision loops.
namespace hearken::plain {

std::vector<double> Widen(std::span<const float> values);

// `input` and the result are packed like the op's, and flattened.
std::vector<double> Lstm(const LstmShape& shape, const BatchLayout& batch,
                         std::span<const double> parameters, std::span<const double> input,
                         CellDropout dropout, ConstMatrixView mask);

// By listing every path.
double CtcLossOfAllPaths(const DoubleMatrix& logits, std::span<const int32_t> labels);

// By the textbook recursion.
double CtcLoss(const DoubleMatrix& logits, std::span<const int32_t> labels);

}  // namespace hearken::plain
