# A recipe for Bioconda. It has never been run.
# To submit it, replace `path` by the `url` and `sha256` of a release, and add `about: home`.
{% set version = "0.2.0" %}

package:
  name: musicc-rs
  version: {{ version }}

source:
  path: ../..

build:
  number: 0
  skip: true  # [py < 310]
  script:
    - cargo-bundle-licenses --format yaml --output THIRDPARTY.yml
    - "{{ PYTHON }} -m pip install . --no-deps --no-build-isolation"
  run_exports:
    - {{ pin_subpackage("musicc-rs", max_pin="x.x") }}

requirements:
  build:
    - {{ compiler("c") }}
    - {{ compiler("rust") }}
    - {{ stdlib("c") }}
    - cargo-bundle-licenses
  host:
    - python
    - pip
    - maturin >=1.9.4,<2
  run:
    - python
    - numpy >=1.23
    - pandas >=2.0

test:
  imports:
    - musicc.core
  commands:
    - musicc --version
    - run_musicc.py --help

about:
  summary: Simulate, map, normalize and compare functional metagenomes
  license: MIT AND BSD-3-Clause AND Apache-2.0
  license_file:
    - LICENSE
    - NOTICE
    - THIRDPARTY.yml
    - musicc-core/data/LICENSE-MUSiCC
    - musicc-analysis/data/LICENSE-HUMAnN
    - musicc-analysis/data/LICENSE-kegg-pathways-completeness

extra:
  additional-platforms:
    - linux-aarch64
    - osx-arm64
