#include "formats/tensorflow/shapes/formula.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>

#include "base/text.h"

namespace modellint::shapes {
namespace {

constexpr size_t kLetters = 26;

// Calls `visit(term, port)` for each port whose argument has a term.
template <typename Terms, typename Visit>
void ForEachPort(const Terms& terms, const ArgDefs& args, const Ports& ports, size_t port_count, Visit visit) {
  const size_t term_count = std::min(terms.size(), static_cast<size_t>(args.size()));
  size_t port = 0;
  for (size_t term = 0; term < term_count; ++term) {
    const tensorflow::OpDef::ArgDef* arg = &args.Get(static_cast<int>(term));
    while (port < port_count && ports.ArgAt(static_cast<int64_t>(port)) == arg) visit(terms[term], port++);
  }
}

}  // namespace

// What the letters stand for at one node.
class Formula::Bindings {
 public:
  explicit Bindings(OpContext& op) : op_(op) { sizes_.fill(kAnySize); }

  void Match(const Term& term, size_t input) {
    if (term.kind == Term::Kind::kAny || !op_.ok()) return;
    const Dims* dims = term.prefix == '@' ? op_.In(input).content : op_.DimsOf(input);
    if (term.prefix == '$') dims = op_.AsShape(input);
    if (term.prefix == '#') dims = op_.Intern({op_.AsSize(input)});
    if (dims == nullptr) return;
    const int64_t fixed = static_cast<int64_t>(term.items.size()) - (term.has_run ? 1 : 0);
    if (term.kind == Term::Kind::kScalarOrVector) {
      if (dims->size() > 1) Refuse(term, input, "be a scalar or a vector", dims);
    } else if (term.has_run ? RankOf(*dims) < fixed : RankOf(*dims) != fixed) {
      if (!term.has_run && op_.Overlooks(*dims, fixed)) return;
      Refuse(term, input, fmt::format("have rank {}{}", fixed, term.has_run ? " or more" : ""), dims);
    } else if (!Bind(term, dims)) {
      Refuse(term, input, "have shape " + ShapeText(Expand(term, RankOf(*dims) - fixed)), dims);
    }
  }

  // `run_length` is the length of a run that is not bound; negative if that is unknown too.
  const Dims* Expand(const Term& term, int64_t run_length = -1) {
    if (term.kind == Term::Kind::kAttr) return op_.ShapeAttr(term.attr);
    if (term.kind != Term::Kind::kItems) return nullptr;
    if (term.has_run && term.items.size() == 1) return RunOf(term.items[0]);
    Dims dims;
    for (const Item& item : term.items) {
      if (item.kind != Item::Kind::kRun) {
        dims.push_back(SizeOf(item));
      } else if (RunOf(item) != nullptr || run_length >= 0) {
        dims = Joined(dims, RunOf(item) != nullptr ? *RunOf(item) : AnyOfRank(run_length));
      } else {
        return nullptr;
      }
    }
    return op_.Intern(dims);
  }

 private:
  const Dims* RunOf(const Item& item) const { return item.value == kAnySize ? nullptr : runs_[item.value]; }

  int64_t SizeOf(const Item& item) {
    if (item.kind == Item::Kind::kAttr) return std::max(op_.Int(item.attr), kAnySize);
    return item.kind == Item::Kind::kSize ? sizes_[item.value] : item.value;
  }

  // The rank is known to suit the term.
  bool Bind(const Term& term, const Dims* dims) {
    auto next = dims->begin();
    for (const Item& item : term.items) {
      if (item.kind != Item::Kind::kRun) {
        if (!Compatible(SizeOf(item), *next)) return false;
        if (item.kind == Item::Kind::kSize) sizes_[item.value] = std::max(sizes_[item.value], *next);
        ++next;
        continue;
      }
      const int64_t length = RankOf(*dims) + 1 - static_cast<int64_t>(term.items.size());
      if (item.value != kAnySize) {
        const Dims* run = term.items.size() == 1 ? dims : op_.Intern(Dims(next, next + length));
        if (!Compatible(runs_[item.value], run)) return false;
        runs_[item.value] = op_.pool().Merge(runs_[item.value], run);
      }
      next += length;
    }
    return true;
  }

  void Refuse(const Term& term, size_t input, const std::string& wanted, const Dims* dims) {
    std::string_view lead;
    if (term.prefix != 0) lead = term.prefix == '@' ? "the variable behind " : "the shape given by ";
    op_.Misfit("{}{} must {}, but has shape {}", lead, op_.NameOf(input), wanted, ShapeText(dims));
  }

  OpContext& op_;
  std::array<int64_t, kLetters> sizes_{};
  std::array<const Dims*, kLetters> runs_{};
};

Formula::Item Formula::ParseItem(std::string_view text) {
  const char first = text.front();
  if (first == '{') return {.kind = Item::Kind::kAttr, .attr = text.substr(1, text.size() - 2)};
  if (first == '*') return {.kind = Item::Kind::kRun};
  if (first >= 'A' && first <= 'Z') return {.kind = Item::Kind::kRun, .value = first - 'A'};
  if (first >= 'a' && first <= 'z') return {.kind = Item::Kind::kSize, .value = first - 'a'};
  return {.value = ParseNumber<int64_t>(text).value_or(kAnySize)};
}

Formula::Term Formula::ParseTerm(std::string_view text) {
  if (text == "_") return {};
  if (text == "~") return {.kind = Term::Kind::kScalarOrVector};
  Term term{.kind = Term::Kind::kItems};
  if (text.find_first_of("@$#") == 0) {
    term.prefix = text.front();
    text.remove_prefix(1);
  }
  if (text.front() == '<') {
    term.kind = Term::Kind::kAttr;
    term.attr = text.substr(1, text.size() - 2);
    return term;
  }
  if (text.front() == '[') text = text.substr(1, text.size() - 2);
  for (const std::string_view item : Split(text, ',')) {
    if (item.empty()) continue;
    term.items.push_back(ParseItem(item));
    term.has_run = term.has_run || term.items.back().kind == Item::Kind::kRun;
  }
  return term;
}

Formula::Formula(std::string_view text) {
  std::vector<Term>* terms = &inputs_;
  for (const std::string_view word : Split(text, ' ')) {
    if (word == "->") {
      terms = &outputs_;
    } else if (!word.empty()) {
      terms->push_back(ParseTerm(word));
    }
  }
}

void Formula::Apply(OpContext& op) const {
  if (inputs_.empty() && outputs_.empty()) return;
  Bindings bindings(op);
  const Node& node = op.node();
  ForEachPort(inputs_, node.op_def()->input_arg(), node.input_ports(), op.input_count(),
              [&](const Term& term, size_t input) { bindings.Match(term, input); });
  ForEachPort(outputs_, node.op_def()->output_arg(), node.output_ports(), op.output_count(),
              [&](const Term& term, size_t output) {
                if (term.prefix == '@') {
                  op.SetHandle(output, bindings.Expand(term));
                } else {
                  op.Set(output, bindings.Expand(term));
                }
              });
}

}  // namespace modellint::shapes
