# rattler-build build --recipe packaging/conda --output-dir build-conda-package
package:
  name: modellint
  version: 0.2.0

source:
  path: ../..

build:
  number: 0
  script:
    - cmake -B build -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX="$PREFIX" -DBUILD_TESTING=OFF -DMODELLINT_STATIC=OFF
    - cmake --build build --parallel "$CPU_COUNT"
    - cmake --install build --strip

requirements:
  build:
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake
    - ninja
    - pkg-config
  host:
    - cli11
    - flatbuffers
    - fmt
    - hdf5
    - isa-l
    - libabseil
    - libarchive
    - libprotobuf
    - minizip
    - nlohmann_json
    - pugixml
    - re2
    - snappy
    - utfcpp
    - yaml-cpp
    - zlib

tests:
  - script:
      - modellint --version
      - modellint check --no-config examples/healthy examples/keras/churn.keras
      - modellint check --no-config --fail-on never examples/keras/diverged.keras | grep -F '[weights/nan]'
    files:
      source:
        - examples/

about:
  summary: Linter and policy checker for Keras, TensorFlow, TFLite and safetensors models
  license: Apache-2.0
  license_file: [LICENSE, NOTICE]
