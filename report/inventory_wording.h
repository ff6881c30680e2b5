#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/inventory.h"

// What the text and the page of `inspect` say alike. None of it is escaped.
namespace modellint {

std::string_view KindText(const Inventory& model);
// "meta graph {serve}: 12 nodes, 2 functions, written by TensorFlow 2.19.1"
std::string GraphHeadline(const GraphSummary& graph);
// The oldest release, the unknown ops and the arena, a line for each that there is.
std::vector<std::string> GraphFacts(const GraphSummary& graph);
std::vector<OpUse> OpsByCount(const GraphSummary& graph);
// The side, the key, the type, the tensors and the quantization of each input and output.
std::vector<std::vector<std::string>> PortRows(const SignatureSpec& signature);
// The side, the key and the type of each.
std::vector<std::vector<std::string>> PlaceholderRows(const GraphSummary& graph);

// Parameters first. Where the model sorts by key, as a checkpoint does, `variables/2` comes before `variables/10`.
std::vector<const InventoryTensor*> TensorsInShownOrder(const Inventory& model);
std::string FormText(const InventoryTensor& tensor);
// Empty for a parameter and for the like of a counter.
std::string_view RoleNote(const InventoryTensor& tensor);
// "3 NaN, 1 infinite", or empty.
std::string NonFiniteNote(const InventoryTensor& tensor);
// "2 slices: [0:2, :] [2:4, :]", or empty.
std::string SlicesNote(const InventoryTensor& tensor);

inline constexpr std::string_view kValueHeadings[] = {"min", "max", "mean", "std", "zeros"};
// As many as there are headings; each is empty for a tensor without a finite value.
std::vector<std::string> ValueCells(const InventoryTensor& tensor);

}  // namespace modellint
