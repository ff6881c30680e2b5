#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "base/nearest.h"
#include "base/text.h"
#include "formats/converter/command_readers.h"
#include "formats/tensorflow/tensorflow.h"

namespace modellint {
namespace {

// One `{key:value,...}` of a list.
struct TocoMap {
  ShellWord whole;
  std::map<std::string, ShellWord, std::less<>> values;

  const ShellWord* Find(std::string_view key) const {
    const auto found = values.find(key);
    return found == values.end() ? nullptr : &found->second;
  }
};

class TocoFlagReader {
 public:
  TocoFlagReader(const Tree& tree, ConverterLine& line, ConverterRequest& request, const OutsideTest& is_outside)
      : tree_(tree), is_outside_(is_outside), line_(line), request_(request), flags_(request.built()) {}

  void Read() {
    request_.merges_shapes = true;
    request_.knows_inputs = request_.knows_outputs = !line_.incomplete();
    ReadFlagsFile();
    CheckForms();
    ReadNames();
    ReadInputProperties();
    ReadSwitches();
    ReadStates();
    ReadChecks();
    ReadExtraInfoFile();
  }

 private:
  // Null if the file is not there, lies outside, or holds no such message.
  template <typename T>
  std::unique_ptr<Model> LoadMessage(std::string_view flag, bool& unparseable) const {
    const ShellWord* name = line_.Value(flag);
    const std::optional<std::string> path = name != nullptr ? line_.command().Resolve(*name) : std::nullopt;
    if (!path || !tree_.IsFile(*path)) return nullptr;
    if (is_outside_ && is_outside_(*path)) {
      request_.outside_flagfiles.push_back(*name);
      return nullptr;
    }
    std::unique_ptr<Model> model = LoadMessageFile(tree_, *path, T::descriptor());
    unparseable = model == nullptr || model->As<T>() == nullptr;
    return unparseable ? nullptr : std::move(model);
  }

  void ReadFlagsFile() {
    constexpr std::string_view kFlag = "model_flags_file";
    if (!line_.Has(kFlag)) return;
    bool unparseable = false;
    const std::unique_ptr<Model> file = LoadMessage<tflite::ModelFlags>(kFlag, unparseable);
    if (unparseable) {
      const ShellWord& name = *line_.Value(kFlag);
      line_.Refuse(kFlag, name.place(), "'{}' cannot be read as a ModelFlags message", name.text());
    }
    if (file == nullptr) {
      request_.knows_inputs = request_.knows_outputs = knows_input_count_ = false;
      return;
    }
    flags_ = *file->As<tflite::ModelFlags>();
    const Place place = line_.Value(kFlag)->place();
    request_.Note(flags_, "", -1, place);
    NoteAll(flags_.input_arrays(), place);
    NoteAll(flags_.rnn_states(), place);
    NoteAll(flags_.model_checks(), place);
    NoteAll(flags_.arrays_extra_info().entries(), place);
  }

  void ReadExtraInfoFile() {
    constexpr std::string_view kFlag = "arrays_extra_info_file";
    bool unparseable = false;
    const std::unique_ptr<Model> file = LoadMessage<tflite::ArraysExtraInfo>(kFlag, unparseable);
    if (unparseable) {
      line_.Ignore(line_.Find(kFlag)->argument,
                   fmt::format("'{}' cannot be read as an ArraysExtraInfo message, and toco goes on without a word",
                               line_.Value(kFlag)->text()),
                   "check that file with --type tflite.ArraysExtraInfo to see where it breaks");
    }
    if (file == nullptr) return;
    *flags_.mutable_arrays_extra_info() = *file->As<tflite::ArraysExtraInfo>();
    NoteAll(flags_.arrays_extra_info().entries(), line_.Value(kFlag)->place());
  }

  template <typename Messages>
  void NoteAll(const Messages& messages, const Place& place) {
    for (const auto& message : messages) request_.Note(message, "", -1, place);
  }

  std::string_view FirstGiven(std::initializer_list<std::string_view> names) const {
    const auto* found = std::ranges::find_if(names, [&](std::string_view name) { return line_.Find(name) != nullptr; });
    return found == names.end() ? "" : *found;
  }

  void CheckForms() {
    const auto check = [&](std::string_view singular, std::string_view plural) {
      if (singular.empty() || plural.empty()) return false;
      line_
          .Refuse(singular, line_.Find(singular)->argument.place(),
                  "toco refuses the singular --{} beside the plural --{}", singular, plural)
          .help = "use the plural flags throughout";
      return true;
    };
    mixes_forms_ = check(FirstGiven({"input_array", "input_shape", "mean_value", "std_value", "input_data_type"}),
                         FirstGiven({"input_arrays", "input_shapes", "mean_values", "std_values", "input_data_types"}));
    check(FirstGiven({"output_array"}), FirstGiven({"output_arrays"}));
  }

  struct Items {
    std::string flag;
    std::vector<ShellWord> words;
    bool known = true;  // An absent flag is known to have no items.
  };

  // Of the singular flag, which has one, or of its plural.
  Items ItemsOf(const std::string& singular, char separator) const {
    const bool plural = !line_.Has(singular);
    const std::string flag = plural ? singular + "s" : singular;
    const ConverterLine::Flag* given = line_.Find(flag);
    if (given == nullptr || !given->value.known()) return {flag, {}, !line_.Has(flag)};
    return {flag, plural ? given->value.SplitAt(separator) : std::vector{given->value}};
  }

  void ReadNames() {
    const Items inputs = ItemsOf("input_array", ',');
    knows_input_count_ &= inputs.known && !(inputs.words.empty() && line_.incomplete());
    request_.knows_inputs &= inputs.known;
    for (const ShellWord& name : inputs.words) {
      tflite::InputArray& input = *flags_.add_input_arrays();
      input.set_name(name.text());
      request_.Note(input, "", -1, name.place());
    }
    const Items outputs = ItemsOf("output_array", ',');
    request_.knows_outputs &= outputs.known;
    for (const ShellWord& name : outputs.words) {
      request_.Note(flags_, "output_arrays", flags_.output_arrays_size(), name.place());
      flags_.add_output_arrays(name.text());
    }
  }

  // `set` gives the input one item, or returns false. `field` is the one that it sets.
  template <typename Set>
  void ReadForEachInput(const std::string& singular, std::string_view field, std::string_view expected, Set set) {
    const Items items = ItemsOf(singular, singular == "input_shape" ? ':' : ',');
    if (items.words.empty() || !knows_input_count_ || mixes_forms_) return;
    const int count = flags_.input_arrays_size();
    if (items.flag == singular && count == 0) return;
    if (items.flag != singular && std::ssize(items.words) != count) {
      line_
          .Refuse(items.flag, items.words[0].place(), "--{} has {} for {}", items.flag,
                  Counted(std::ssize(items.words), "item"), Counted(count, "input"))
          .help = "give one item for each input";
      drops_statistics_ |= field.ends_with("_value");
      return;
    }
    tflite::InputArray trial;
    const auto bad = std::ranges::find_if(items.words, [&](const ShellWord& item) { return !set(item.text(), trial); });
    if (bad != items.words.end()) {
      line_.Refuse(items.flag, bad->place(), "--{} has '{}', which is no {}", items.flag, bad->text(), expected);
      drops_statistics_ |= field.ends_with("_value");
      return;
    }
    for (size_t i = 0; i < items.words.size(); ++i) {
      tflite::InputArray& input = *flags_.mutable_input_arrays(static_cast<int>(i));
      set(items.words[i].text(), input);
      request_.Note(input, field, -1, items.words[i].place());
    }
  }

  static bool SetShape(const std::string& text, tflite::InputArray& input) {
    input.mutable_shape()->clear_dims();
    if (text.empty()) return true;
    return std::ranges::all_of(Split(text, ','), [&](std::string_view item) {
      const std::optional<int32_t> size = ParseFlagInteger(item);
      if (size) input.mutable_shape()->add_dims(*size);
      return size.has_value();
    });
  }

  static bool SetType(const std::string& text, tflite::InputArray& input) {
    tflite::IODataType type{};
    if (!tflite::IODataType_Parse(text, &type)) return false;
    input.set_data_type(type);
    return true;
  }

  void ReadInputProperties() {
    ReadForEachInput("input_shape", "shape", "list of integers", SetShape);
    ReadForEachInput("input_data_type", "data_type", "type such as FLOAT or QUANTIZED_UINT8", SetType);
    ReadForEachInput("mean_value", "mean_value", "number", [](const std::string& text, tflite::InputArray& input) {
      input.set_mean_value(ParseFlagFloat(text).value_or(0));
      return ParseFlagFloat(text).has_value();
    });
    ReadForEachInput("std_value", "std_value", "number", [](const std::string& text, tflite::InputArray& input) {
      input.set_std_value(ParseFlagFloat(text).value_or(1));
      return ParseFlagFloat(text).has_value();
    });
    // A statistic that is unknown or refused must not count as missing: it gets its default.
    if (drops_statistics_ || line_.incomplete() || !ItemsOf("mean_value", ',').known ||
        !ItemsOf("std_value", ',').known) {
      for (tflite::InputArray& input : *flags_.mutable_input_arrays()) {
        input.set_mean_value(input.mean_value());
        input.set_std_value(input.std_value());
      }
      request_.knows_inputs = false;
    }
    const ShellWord* type = line_.Value(line_.Has("inference_input_type") ? "inference_input_type" : "inference_type");
    if (type != nullptr) request_.quantized_type = InferenceTypeNamed(type->text());
  }

  void ReadSwitches() {
    for (const CommandFlag& flag : FlagsOf(Dialect::kToco)) {
      const ShellWord* value = line_.Value(flag.name);
      if (value == nullptr || flag.takes != CommandFlag::Takes::kOptionalTruth) continue;
      const std::string text = ToLower(value->text());
      if (text == "true" || text == "false" || text == "0" || text == "1") continue;
      line_.Refuse(flag.name, value->place(), "--{} is '{}', but must be true or false", flag.name, value->text());
    }
    if (const ShellWord* size = line_.Value("batch_size"); size != nullptr && !ParseFlagInteger(size->text())) {
      line_.Refuse("batch_size", size->place(), "--batch_size is '{}', which is no integer", size->text());
    }
    if (!flags_.has_allow_nonascii_arrays()) flags_.set_allow_nonascii_arrays(line_.IsOn("allow_nonascii_arrays"));
  }

  std::optional<TocoMap> ParseMap(std::string_view flag, const ShellWord& whole,
                                  std::initializer_list<std::string_view> keys) {
    TocoMap map{whole, {}};
    for (const ShellWord& pair : whole.Part(1, whole.text().size() - 2).SplitAt(',')) {
      const std::vector<ShellWord> sides = pair.SplitAt(':');
      const ShellWord key = sides[0].Trimmed();
      if (sides.size() != 2) {
        line_.Refuse(flag, key.place(), "'{}' in --{} is not one key:value; a value cannot hold ':' or ','",
                     pair.text(), flag);
      } else if (std::ranges::find(keys, key.text()) == keys.end()) {
        line_.Refuse(flag, key.place(), "--{} has no key '{}'{}", flag, key.text(), DidYouMean(key.text(), keys));
      } else if (!map.values.emplace(key.text(), sides[1].Trimmed()).second) {
        line_.Refuse(flag, key.place(), "a map of --{} has the key '{}' twice", flag, key.text());
      } else {
        continue;
      }
      return std::nullopt;
    }
    return map;
  }

  // Empty if the flag is absent, unknown or refused.
  std::vector<TocoMap> ParseMaps(std::string_view flag, std::initializer_list<std::string_view> keys) {
    const ShellWord* list = line_.Value(flag);
    if (list == nullptr) return {};
    std::vector<TocoMap> maps;
    const std::string& text = list->text();
    for (size_t start = 0; start <= text.size();) {
      const size_t end = std::min(text.find(',', text.find('}', start)), text.size());
      const ShellWord whole = list->Part(start, end - start).Trimmed();
      if (!whole.text().starts_with('{') || whole.text().find('}') + 1 != whole.text().size()) {
        line_.Refuse(flag, whole.place(), "'{}' in --{} is not one map in braces", whole.text(), flag).help =
            "write {key:value,key:value},{...}";
        return {};
      }
      std::optional<TocoMap> map = ParseMap(flag, whole, keys);
      if (!map) return {};
      maps.push_back(std::move(*map));
      start = end + 1;
    }
    return maps;
  }

  // False after refusing the flag. An absent key passes.
  bool CheckInteger(std::string_view flag, const TocoMap& map, std::string_view key, int32_t least) {
    const ShellWord* value = map.Find(key);
    if (value == nullptr || ParseFlagInteger(value->text()).value_or(least - 1) >= least) return true;
    line_.Refuse(flag, value->place(), "{} in --{} is '{}', but must be an integer of at least {}", key, flag,
                 value->text(), least);
    return false;
  }

  static int32_t IntegerOf(const TocoMap& map, std::string_view key, int32_t otherwise) {
    const ShellWord* value = map.Find(key);
    return value != nullptr ? ParseFlagInteger(value->text()).value_or(otherwise) : otherwise;
  }

  bool CheckState(const TocoMap& map) {
    for (const std::string_view key : {"state_array", "back_edge_source_array", "size"}) {
      if (map.Find(key) != nullptr) continue;
      line_.Refuse("rnn_states", map.whole.place(), "a state of --rnn_states has no {}", key).help =
          "give each state a state_array, a back_edge_source_array and a size";
      return false;
    }
    return CheckInteger("rnn_states", map, "size", 1) && CheckInteger("rnn_states", map, "num_dims", 1);
  }

  void ReadStates() {
    const auto maps = ParseMaps("rnn_states", {"state_array", "back_edge_source_array", "size", "num_dims"});
    if (maps.empty() || !std::ranges::all_of(maps, [&](const TocoMap& map) { return CheckState(map); })) {
      request_.knows_inputs &= !line_.Has("rnn_states");
      return;
    }
    for (const TocoMap& map : maps) {
      tflite::RnnState& state = *flags_.add_rnn_states();
      state.set_state_array(map.Find("state_array")->text());
      state.set_back_edge_source_array(map.Find("back_edge_source_array")->text());
      state.set_size(IntegerOf(map, "size", 1));
      state.set_num_dims(IntegerOf(map, "num_dims", 0));
      NoteMap(state, map);
    }
  }

  void ReadChecks() {
    constexpr std::string_view kFlag = "model_checks";
    const auto maps = ParseMaps(kFlag, {"count_type", "count_min", "count_max"});
    const auto is_valid = [&](const TocoMap& map) {
      return CheckInteger(kFlag, map, "count_min", -1) && CheckInteger(kFlag, map, "count_max", -1);
    };
    if (!std::ranges::all_of(maps, is_valid)) return;
    for (const TocoMap& map : maps) {
      tflite::ModelFlags::ModelCheck& check = *flags_.add_model_checks();
      if (const ShellWord* type = map.Find("count_type")) check.set_count_type(type->text());
      check.set_count_min(IntegerOf(map, "count_min", -1));
      check.set_count_max(IntegerOf(map, "count_max", -1));
      NoteMap(check, map);
    }
  }

  void NoteMap(const google::protobuf::Message& message, const TocoMap& map) {
    request_.Note(message, "", -1, map.whole.place());
    for (const auto& [key, value] : map.values) request_.Note(message, key, -1, value.place());
  }

  const Tree& tree_;
  const OutsideTest& is_outside_;
  ConverterLine& line_;
  ConverterRequest& request_;
  tflite::ModelFlags& flags_;
  bool knows_input_count_ = true;
  bool mixes_forms_ = false;
  bool drops_statistics_ = false;
};

}  // namespace

void ReadTocoFlags(const Tree& tree, ConverterLine& line, ConverterRequest& request, const OutsideTest& is_outside) {
  TocoFlagReader(tree, line, request, is_outside).Read();
}

}  // namespace modellint
