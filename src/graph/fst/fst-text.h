#pragma once
#include <functional>
#include <string>
#include <string_view>

#include "graph/fst/transducer.h"
#include "text/symbol-table.h"

// OpenFst's text form: "source destination input output [cost]" and "final-state [cost]" lines.
// Both functions write to standard output.
namespace hearken {

// With labels as symbols, and 0 as <eps>. The start must be state 0.
void PrintFst(const Transducer& fst, const SymbolTable& inputs, const SymbolTable& outputs);

// May change an arc's labels; returns whether to keep the arc.
using ArcEditor = std::function<bool(std::string_view& input, std::string_view& output)>;

// Copies the text with this extended file name, passing each arc through `edit`.
void EditFstText(const std::string& name, const ArcEditor& edit);

}  // namespace hearken
