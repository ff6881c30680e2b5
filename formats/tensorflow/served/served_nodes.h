#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/graph/signatures.h"

namespace modellint {

// What the signatures of a program lead to, as far back as their inputs. One walk serves them all.
class SignatureWalk {
 public:
  // The signature that leads to the node, or null. Of several it is `serving_default`, or else the first by name.
  const Signature* SignatureOf(const Node& node) const;

 protected:
  // Where the walk goes on from a node.
  struct Steps {
    std::vector<const Source*> inputs;
    std::vector<const Node*> nodes;
  };
  using Expand = std::function<void(const Node&, Steps&)>;

  void Walk(const Program& program, const std::vector<Signature>& signatures, const Expand& expand);

 private:
  // Returns the nodes that another signature must walk again, since this one feeds a tensor in the middle of the graph.
  std::vector<const Node*> WalkOne(uint32_t number, const Expand& expand, std::vector<bool>& walked);

  std::vector<Signature> signatures_;
  std::vector<uint32_t> numbers_;  // By id: the position in `signatures_` plus 1, or 0.
};

// All that a request may run, with the whole body of each function on the way.
class ServedNodes : public SignatureWalk {
 public:
  explicit ServedNodes(const Program& program);
  static const ServedNodes& Of(const Program& program);
};

// The nodes whose values are certain to go into an answer. It leaves out signatures for training, and each branch that
// a request chooses or a constant rules out.
class AnsweringNodes : public SignatureWalk {
 public:
  explicit AnsweringNodes(const Program& program);
  static const AnsweringNodes& Of(const Program& program);
};

}  // namespace modellint
