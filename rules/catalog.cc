#include "rules/catalog.h"

namespace modellint {

// Declares the function that gives a file's table, so that a file of rules needs no header.
#define ADD_RULES(table)    \
  extern RuleTable table(); \
  for (const Rule& rule : table()) rules.push_back(&rule)

// The order matters: a rule for TensorFlow takes what an earlier one reported as broken to be unknown.
const RuleList& Catalog() {
  static const RuleList catalog = [] {
    RuleList rules;
    ADD_RULES(FileRules);
    ADD_RULES(FunctionLibraryRules);
    ADD_RULES(FunctionBodyRules);
    ADD_RULES(FunctionCallRules);
    ADD_RULES(FunctionArgumentRules);
    ADD_RULES(FunctionUseRules);
    ADD_RULES(GradientRules);
    ADD_RULES(GraphOtherRuntimeRules);
    ADD_RULES(GraphNameRules);
    ADD_RULES(GraphConstantRules);
    ADD_RULES(GraphEdgeRules);
    ADD_RULES(GraphRuntimeRules);
    ADD_RULES(GraphXlaModuleRules);
    ADD_RULES(GraphCollectionRules);
    ADD_RULES(OpRegistryRules);
    ADD_RULES(OpAttrRules);
    ADD_RULES(OpKernelRules);
    ADD_RULES(SignatureRules);
    ADD_RULES(ModelLayoutRules);
    ADD_RULES(ModelAssetRules);
    ADD_RULES(ModelInitializationRules);
    ADD_RULES(ModelObjectRules);
    ADD_RULES(ModelFingerprintRules);
    ADD_RULES(VariableDistributionRules);
    ADD_RULES(VariableDefinitionRules);
    ADD_RULES(VariableCheckpointRules);
    ADD_RULES(SliceRules);
    ADD_RULES(CheckpointFileRules);
    ADD_RULES(CheckpointStateRules);
    ADD_RULES(SaverDefRules);
    ADD_RULES(SaverCoverageRules);
    ADD_RULES(SaverRestoreRules);
    ADD_RULES(SaverShareRules);
    ADD_RULES(KerasRules);
    ADD_RULES(SafetensorsRules);
    ADD_RULES(TfjsRules);
    ADD_RULES(WeightsRules);
    ADD_RULES(VariableStatisticsRules);
    ADD_RULES(SecurityRules);
    ADD_RULES(SecurityKerasRules);
    ADD_RULES(SecurityLinkRules);
    ADD_RULES(FlagsCommandRules);
    ADD_RULES(FlagsArrayRules);
    ADD_RULES(FlagsFieldRules);
    ADD_RULES(FlagsGraphRules);
    ADD_RULES(FlagsFreezingRules);
    ADD_RULES(FlagsShapeRules);
    ADD_RULES(FlagsExtraInfoRules);
    ADD_RULES(FlagsModelCheckRules);
    ADD_RULES(TfliteRules);
    ADD_RULES(TfliteInterpreterRules);
    ADD_RULES(TfliteRuntimeRules);
    ADD_RULES(TfliteSilentRules);
    ADD_RULES(TfliteMetadataRules);
    ADD_RULES(TfliteMicroRules);
    ADD_RULES(TfliteGpuRules);
    ADD_RULES(ObjectKindRules);
    ADD_RULES(ObjectSignatureRules);
    ADD_RULES(ObjectTraceRules);
    ADD_RULES(ObjectPackageRules);
    ADD_RULES(ShapeRules);
    ADD_RULES(SignatureTrainingRules);
    ADD_RULES(ServingRules);
    ADD_RULES(ServingFileRules);
    ADD_RULES(ServingBuildRules);
    ADD_RULES(ServingTritonRules);
    ADD_RULES(ServerFileRules);
    ADD_RULES(ServerModelRules);
    ADD_RULES(ServerVersionRules);
    ADD_RULES(ServerCommandRules);
    ADD_RULES(TritonRules);
    ADD_RULES(OpenCvRules);
    ADD_RULES(PolicyContentRules);
    ADD_RULES(PolicyFileRules);
    ADD_RULES(PolicySignatureRules);
    ADD_RULES(PolicyDeviceRules);
    ADD_RULES(PolicyWeightRangeRules);
    ADD_RULES(BreakingModelRules);
    ADD_RULES(BreakingSignatureRules);
    ADD_RULES(BreakingTensorSpecRules);
    ADD_RULES(BreakingPositionRules);
    ADD_RULES(BreakingTensorRules);
    ADD_RULES(PolicyChangeRules);
    ADD_RULES(ConfigRules);
    return rules;
  }();
  return catalog;
}

}  // namespace modellint
