#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace modellint {

// A field that is a map, or whose message holds one at some depth. Types go without their package; that of a map's
// field ends in `Entry`.
struct MapRoute {
  std::string_view from;
  uint32_t field;
  std::string_view to;
};

// All of those below a SavedModel, by type and then field. The descriptors say the same, as a test checks, but building
// them would take a third of the time for a small model.
inline constexpr auto kMapRoutes = std::to_array<MapRoute>({
    {"AssetFileDef", 1, "TensorInfo"},
    {"AttrValue", 1, "AttrValue.ListValue"},
    {"AttrValue", 10, "NameAttrList"},
    {"AttrValue.ListValue", 9, "NameAttrList"},
    {"DictValue", 1, "DictValue.FieldsEntry"},
    {"DictValue.FieldsEntry", 2, "StructuredValue"},
    {"FunctionDef", 1, "OpDef"},
    {"FunctionDef", 3, "NodeDef"},
    {"FunctionDef", 4, "FunctionDef.RetEntry"},
    {"FunctionDef", 5, "FunctionDef.AttrEntry"},
    {"FunctionDef", 6, "FunctionDef.ControlRetEntry"},
    {"FunctionDef", 7, "FunctionDef.ArgAttrEntry"},
    {"FunctionDef", 8, "FunctionDef.ResourceArgUniqueIdEntry"},
    {"FunctionDef.ArgAttrEntry", 2, "FunctionDef.ArgAttrs"},
    {"FunctionDef.ArgAttrs", 1, "FunctionDef.ArgAttrs.AttrEntry"},
    {"FunctionDef.ArgAttrs.AttrEntry", 2, "AttrValue"},
    {"FunctionDef.AttrEntry", 2, "AttrValue"},
    {"FunctionDefLibrary", 1, "FunctionDef"},
    {"FunctionSpec", 1, "StructuredValue"},
    {"FunctionSpec", 5, "StructuredValue"},
    {"GraphDebugInfo", 2, "GraphDebugInfo.TracesEntry"},
    {"GraphDebugInfo", 4, "GraphDebugInfo.FramesByIdEntry"},
    {"GraphDebugInfo", 5, "GraphDebugInfo.NameToTraceIdEntry"},
    {"GraphDebugInfo", 6, "GraphDebugInfo.TracesByIdEntry"},
    {"GraphDef", 1, "NodeDef"},
    {"GraphDef", 2, "FunctionDefLibrary"},
    {"GraphDef", 5, "GraphDebugInfo"},
    {"ListValue", 1, "StructuredValue"},
    {"MetaGraphDef", 1, "MetaGraphDef.MetaInfoDef"},
    {"MetaGraphDef", 2, "GraphDef"},
    {"MetaGraphDef", 4, "MetaGraphDef.CollectionDefEntry"},
    {"MetaGraphDef", 5, "MetaGraphDef.SignatureDefEntry"},
    {"MetaGraphDef", 6, "AssetFileDef"},
    {"MetaGraphDef", 7, "SavedObjectGraph"},
    {"MetaGraphDef.MetaInfoDef", 2, "OpList"},
    {"MetaGraphDef.MetaInfoDef", 8, "MetaGraphDef.MetaInfoDef.FunctionAliasesEntry"},
    {"MetaGraphDef.SignatureDefEntry", 2, "SignatureDef"},
    {"NameAttrList", 2, "NameAttrList.AttrEntry"},
    {"NameAttrList.AttrEntry", 2, "AttrValue"},
    {"NamedTupleValue", 2, "PairValue"},
    {"NodeDef", 5, "NodeDef.AttrEntry"},
    {"NodeDef.AttrEntry", 2, "AttrValue"},
    {"OpDef", 4, "OpDef.AttrDef"},
    {"OpDef.AttrDef", 3, "AttrValue"},
    {"OpDef.AttrDef", 7, "AttrValue"},
    {"OpList", 1, "OpDef"},
    {"PairValue", 2, "StructuredValue"},
    {"SavedBareConcreteFunction", 4, "FunctionSpec"},
    {"SavedConcreteFunction", 3, "StructuredValue"},
    {"SavedConcreteFunction", 4, "StructuredValue"},
    {"SavedFunction", 2, "FunctionSpec"},
    {"SavedModel", 2, "MetaGraphDef"},
    {"SavedObject", 6, "SavedFunction"},
    {"SavedObject", 8, "SavedBareConcreteFunction"},
    {"SavedObject", 11, "SavedObject.SaveableObjectsEntry"},
    {"SavedObjectGraph", 1, "SavedObject"},
    {"SavedObjectGraph", 2, "SavedObjectGraph.ConcreteFunctionsEntry"},
    {"SavedObjectGraph.ConcreteFunctionsEntry", 2, "SavedConcreteFunction"},
    {"SignatureDef", 1, "SignatureDef.InputsEntry"},
    {"SignatureDef", 2, "SignatureDef.OutputsEntry"},
    {"SignatureDef", 4, "SignatureDef.DefaultsEntry"},
    {"SignatureDef.InputsEntry", 2, "TensorInfo"},
    {"SignatureDef.OutputsEntry", 2, "TensorInfo"},
    {"StructuredValue", 34, "TypeSpecProto"},
    {"StructuredValue", 51, "ListValue"},
    {"StructuredValue", 52, "TupleValue"},
    {"StructuredValue", 53, "DictValue"},
    {"StructuredValue", 54, "NamedTupleValue"},
    {"TensorInfo", 5, "TensorInfo.CompositeTensor"},
    {"TensorInfo.CompositeTensor", 1, "TypeSpecProto"},
    {"TensorInfo.CompositeTensor", 2, "TensorInfo"},
    {"TupleValue", 1, "StructuredValue"},
    {"TypeSpecProto", 2, "StructuredValue"},
});

}  // namespace modellint
