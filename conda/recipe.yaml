# rattler-build build --recipe conda
schema_version: 1

package:
  name: cudacheck
  version: 1.1.0

source:
  path: ..

build:
  number: 0
  skip: not linux
  script:
    env:
      # More options for CMake, such as the folders of the libraries' sources for a build without a network.
      CMAKE_OPTIONS: ${{ env.get("CMAKE_OPTIONS", default="") }}
    content:
      - cmake -B build-conda -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_BUILD_TYPE=MinSizeRel
        -DCUDACHECK_TESTS=OFF -DCUDACHECK_RELEASE=ON $CMAKE_OPTIONS
      - cmake --build build-conda --parallel "$CPU_COUNT"
      - cmake --install build-conda --strip

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake
    - ninja
  run:
    - libcurl

tests:
  - script:
      - cudacheck --version
      - cudacheck plan --os ubuntu24.04 --gpu 8.9 --framework pytorch

about:
  summary: Checks a CUDA environment and helps to install one
  license: MIT
  license_file: LICENSE
