#pragma once
#include <span>
#include <vector>

#include "io/input.h"
#include "io/output.h"
#include "matrix/matrix.h"

namespace hearken {

// Kaldi's matrices and vectors, after any binary mark. Readers take every stored form (float,
// double, compressed, text) and allocate only as the bytes arrive.
Matrix ReadMatrix(Input& input, bool binary);
DoubleMatrix ReadDoubleMatrix(Input& input, bool binary);
std::vector<float> ReadVector(Input& input, bool binary);

void WriteMatrix(Output& output, bool binary, ConstMatrixView matrix);
void WriteDoubleMatrix(Output& output, bool binary, const DoubleMatrix& matrix);
void WriteVector(Output& output, bool binary, std::span<const float> vector);

}  // namespace hearken
