#!/bin/sh
cd "$(dirname "$0")" || exit
exec docker run --rm -p 8501:8501 -v "$PWD/serving:/models" tensorflow/serving \
  --model_config_file=/models/models.config \
  --allow_version_labels_for_unavailable_models \
  --enable_batching \
  --batching_parameters_file=/models/batching.config \
  --monitoring_config_file=/models/monitoring.config
