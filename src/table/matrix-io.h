#pragma once
#include <span>
#include <string_view>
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

// The part that an scp range names: "first:last" for rows, or "first:last,first:last" for rows
// and columns, with both ends included and ":" for all. Times round to frames, so the last row
// may lie up to three past the end.
Matrix SelectRange(const Matrix& matrix, std::string_view range);
DoubleMatrix SelectRange(const DoubleMatrix& matrix, std::string_view range);
std::vector<float> SelectRange(const std::vector<float>& vector, std::string_view range);

}  // namespace hearken
