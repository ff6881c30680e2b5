#pragma once

#include <vector>

#include "formats/tensorflow/shapes/facts.h"
#include "formats/tensorflow/shapes/inference.h"
#include "formats/tensorflow/shapes/interpreter.h"
#include "formats/tensorflow/shapes/plan.h"

namespace modellint::shapes {

// Infers one graph as TensorFlow's importer does: every node, with each recorded shape first compared and then
// believed. The conflicts are `refused` where some loader imports the graph. Calls are entered if `calls` is not null.
std::vector<ShapeConflict> ImportGraph(const Plan& plan, Pool& pool, Interpreter* calls);

}  // namespace modellint::shapes
