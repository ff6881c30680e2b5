#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/keras/weights/comparison.h"
#include "model/model.h"

namespace modellint {

// `path` is the file to report at. `variables` may be null.
void ListDatasets(const Hdf5File& file, const std::string& path, const StoredVariables* variables,
                  const TensorVisitor& visit);

// Reports those whose values lie in other files, or cannot be unpacked.
void FindUnreadDatasets(const Hdf5File& file, const std::string& path, std::vector<RuleFault>& faults);

// As some releases wrote them on Windows.
bool HasBackslashGroups(const Hdf5File& file);

// A list of names, which Keras splits over NAME0, NAME1 and so on if it is long.
std::vector<std::string> ListedNames(const Hdf5Node& group, const std::string& attribute);

// Why Keras cannot assign the node to a variable of this shape, to follow "it". Empty if it can, or may.
std::string WhyNotAssignable(const Hdf5Node& node, const Shape& shape);

}  // namespace modellint
