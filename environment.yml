# Builds modellint with conda-forge's compilers and libraries. docs/install.md has the commands.
name: modellint
channels:
  - conda-forge
dependencies:
  - cxx-compiler
  - cmake
  - ninja
  - pkg-config
  - libprotobuf
  - re2
  - yaml-cpp
  - isa-l
  - snappy
  - fmt
  - cli11
  - nlohmann_json
  - flatbuffers
  - pugixml
  - utfcpp
  - hdf5
  - minizip
  - zlib
  - libarchive
  - gtest
  - benchmark
