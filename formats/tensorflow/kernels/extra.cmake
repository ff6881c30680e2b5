include(Embed)

modellint_embed(modellint_formats EmbeddedKernels "${PROJECT_SOURCE_DIR}/proto/ops/kernels.txt")
