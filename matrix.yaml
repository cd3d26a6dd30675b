# yaml-language-server: $schema=matrix.schema.json
# docs/configuration.md describes every key.
format: 1

pythons: ["3.9", "3.10", "3.11", "3.12", "3.13"]

families:
  iree:
    packages: [iree-compiler, iree-base-compiler]
    nightly: https://iree.dev/pip-release-links.html
    offers: [mlir-bindings, fx-importer, iree-compile, iree-opt, iree-import-onnx, iree-ir-tool]
    stand-ins: {mlir-opt: iree-opt, torch-mlir-opt: iree-opt}
    modules: iree.compiler
    in-step: iree-rt
    companions:
      turbine: [iree-turbine, iree-base-runtime]
    triggers: {iree.turbine: turbine}
    env: {MLIR_BINDINGS: iree.compiler}
    repository: https://github.com/iree-org/iree
    commit-file: iree/compiler/version.py
    toolchain:
      compiler: iree-compile
      runner: iree-run-module
      module: --module
      function: --function
      input: --input
      expected: --expected_output
      output: --output
      tolerance: --expected_{type}_threshold
      device: --device
      # A build that lacks one of these goes on to the next.
      phases: [input, abi, preprocessing, global-optimization, dispatch-creation, flow, stream,
               executable-sources, executable-configurations, executable-targets, hal, vm]
      stop-after: --compile-to
      start-after: --compile-from
    python-api:
      ir: iree.compiler.ir
      passes: iree.compiler.passmanager
      importer: iree.compiler.extras.fx_importer
      session: iree.compiler.api.ctypes_dl
      implied-flags:
        - --iree-input-type=auto
        - --iree-vm-bytecode-module-output-format=flatbuffer-binary
        - --iree-llvm(cpu)?-embedded-linker-path=.*
        - --mlir-print-debuginfo
        - --mlir-print-op-on-diagnostic=false
    # Another backend is listed only where it serves the same device.
    switches:
      - {flags: --iree-opt-level=O2}
      - {flags: --iree-opt-data-tiling=false}
      - {flags: --iree-opt-data-tiling=true}
      - {flags: [--iree-opt-const-eval=false, --iree-opt-const-expr-hoisting=false]}
      - {flags: --iree-dispatch-creation-fuse-multi-use=false}
      - {flags: --iree-dispatch-creation-enable-aggressive-fusion=true}
      - {flags: --iree-stream-partitioning-favor=debug}
      - {flags: --iree-llvmcpu-enable-ukernels=none, when: '.*=llvm-cpu'}
      - {flags: --iree-llvmcpu-disable-vector-peeling, when: '.*=llvm-cpu'}
      - {flags: --iree-llvmcpu-disable-distribution, when: '.*=llvm-cpu'}
      - {flags: --iree-hal-target-backends=vmvx, when: --iree-hal-target-backends=llvm-cpu}
      - {flags: --iree-hal-target-backends=llvm-cpu, when: --iree-hal-target-backends=vmvx}
      - {flags: --iree-hal-local-target-device-backends=vmvx, when: --iree-hal-local-target-device-backends=llvm-cpu}
      - {flags: --iree-hal-local-target-device-backends=llvm-cpu, when: --iree-hal-local-target-device-backends=vmvx}
      - {flags: --iree-codegen-llvmgpu-use-vector-distribution=false, when: &gpu '.*=(rocm|hip|cuda|amdgpu)'}
      - {flags: --iree-codegen-llvmgpu-use-reduction-vector-distribution=false, when: *gpu}
      - {flags: --iree-codegen-llvmgpu-use-igemm=false, when: *gpu}
      - {flags: --iree-codegen-llvmgpu-use-tile-and-fuse-matmul=false, when: *gpu}
    # These say what is compiled, for which device and how far. Without one, a run may pass by doing something else.
    keep-flags:
      - --iree-hal-(local-)?target-
      - --iree-(rocm|hip|cuda|vulkan|metal)-target(-chip)?=
      - --iree-llvmcpu-target-triple
      - --iree-input-type
      - --compile-(to|from|mode)
      - --output-format
      - --split-input-file
    # Each row is one flag, newest spelling first, as `iree-compile --help-hidden` lists it from 20231113.707 to 3.14.0.
    renamed:
      - [--iree-rocm-target, --iree-hip-target, --iree-rocm-target-chip]
      - [--iree-rocm-target-features, --iree-hip-target-features]
      - [--iree-rocm-bc-dir, --iree-hip-bc-dir]
      - [--iree-rocm-denormal-fp-math-f32, --iree-hip-denormal-fp-math-f32]
      - [--iree-rocm-emit-debug-info, --iree-hip-emit-debug-info]
      - [--iree-rocm-enable-register-spill-warning, --iree-hip-enable-register-spill-warning]
      - [--iree-rocm-enable-tensor-ukernels, --iree-hip-enable-tensor-ukernels]
      - [--iree-rocm-enable-ukernels, --iree-hip-enable-ukernels]
      - [--iree-rocm-encoding-layout-resolver, --iree-hip-encoding-layout-resolver]
      - [--iree-rocm-index-bits, --iree-hip-index-bits]
      - [--iree-rocm-llvm-global-isel, --iree-hip-llvm-global-isel]
      - [--iree-rocm-llvm-slp-vec, --iree-hip-llvm-slp-vec]
      - [--iree-rocm-specialize-dispatches, --iree-hip-specialize-dispatches]
      - [--iree-rocm-waves-per-eu, --iree-hip-waves-per-eu]
      - [--iree-cuda-target, --iree-hal-cuda-llvm-target-arch]
      - [--iree-cuda-target-features, --iree-hal-cuda-llvm-target-feature]
      - [--iree-cuda-use-ptxas, --iree-hal-cuda-use-ptxas]
      - [--iree-cuda-use-ptxas-from, --iree-hal-cuda-use-ptxas-from]
      - [--iree-cuda-use-ptxas-params, --iree-hal-cuda-use-ptxas-params]
      - [--iree-input-demote-f32-to-f16, --iree-opt-demote-f32-to-f16]
      - [--iree-input-demote-f64-to-f32, --iree-opt-demote-f64-to-f32]
      - [--iree-input-demote-i64-to-i32, --iree-opt-demote-i64-to-i32]
      - [--iree-input-promote-bf16-to-f32, --iree-opt-promote-bf16-to-f32]
      - [--iree-input-promote-f16-to-f32, --iree-opt-promote-f16-to-f32]
      - [--iree-dispatch-creation-collapse-reduction-dims, --iree-flow-collapse-reduction-dims]
      - [--iree-dispatch-creation-element-wise-fuse-multi-reduction, --iree-flow-element-wise-fuse-multi-reduction]
      - [--iree-dispatch-creation-enable-detensoring, --iree-flow-enable-detensoring]
      - - --iree-dispatch-creation-enable-fuse-padding-into-linalg-consumer-ops
        - --iree-flow-enable-fuse-padding-into-linalg-consumer-ops
      - - --iree-dispatch-creation-enable-fuse-padding-into-linalg-producer-ops
        - --iree-flow-enable-fuse-padding-into-linalg-producer-ops
      - [--iree-dispatch-creation-fuse-multi-use, --iree-flow-fuse-multi-use]
      - [--iree-dispatch-creation-split-matmul-reduction, --iree-flow-split-matmul-reduction]
      - [--iree-dispatch-creation-topk-split-reduction, --iree-flow-topk-split-reduction]
      - [--iree-dispatch-creation-data-tiling, --iree-dispatch-creation-experimental-data-tiling]
      - [--iree-llvmcpu-disable-distribution, --iree-codegen-llvm-disable-distribution]
      - [--iree-llvmcpu-distribution-size, --iree-codegen-llvm-distribution-size]
      - [--iree-llvmcpu-number-of-threads, --iree-codegen-llvm-number-of-threads]
      - [--iree-llvmcpu-target-vector-width-in-bytes, --iree-llvmcpu-native-vector-width-in-bytes]
      - - --iree-codegen-llvmgpu-use-tile-and-fuse-matmul
        - --iree-codegen-llvmgpu-early-tile-and-fuse-matmul
        - --iree-codegen-llvmgpu-test-tile-and-fuse-matmul
      - [--iree-hal-external-resources-mappable, --iree-stream-external-resources-mappable]
      - [--iree-parameter-import, --iree-opt-import-parameters]
      - [--iree-parameter-export, --iree-opt-export-parameters]
      - [--iree-parameter-splat, --iree-opt-splat-parameters]
      - [--iree-parameter-import-maximum-size, --iree-opt-import-parameter-maximum-size]
      - - --iree-parameter-export-minimum-size
        - --iree-opt-export-parameter-minimum-size
        - --iree-opt-minimum-parameter-export-size
    # In each list, a build's place comes before an install's. The packages have copies of the tools.
    tree:
      tools:
        - tools
        - bin
        - compiler/bindings/python/iree/compiler/_mlir_libs
        - python_packages/iree_compiler/iree/compiler/_mlir_libs
      python: [compiler/bindings/python, python_packages/iree_compiler]
      requires: [numpy, sympy]
      scripts: {iree-import-onnx: iree.compiler.tools.import_onnx, iree-ir-tool: iree.compiler.tools.ir_tool}
      version-file: iree/compiler/version.py
    refs: &iree-refs
      - {pattern: '\d{8}\.\d+', ref: "candidate-{version}"}
      - {pattern: '.*rc\d{8}', ref: "iree-{version}"}
      - {pattern: '\d+\.\d+\.\d+', ref: "v{version}"}
    upstream:
      - repository: https://github.com/llvm/llvm-project
        submodule: third_party/llvm-project
        fork: https://github.com/iree-org/llvm-project
      - repository: https://github.com/llvm/torch-mlir
        submodule: third_party/torch-mlir
        fork: https://github.com/iree-org/torch-mlir

  # A runtime loads only the modules of its own release's compiler.
  iree-rt:
    packages: [iree-runtime, iree-base-runtime]
    nightly: https://iree.dev/pip-release-links.html
    offers: [iree-run-module, iree-benchmark-module, iree-dump-module, iree-create-parameters, iree-dump-parameters]
    modules: iree.runtime
    python-api: {runtime: iree.runtime}
    in-step: iree
    repository: https://github.com/iree-org/iree
    commit-file: iree/_runtime_libs/version.py
    tree:
      tools:
        - tools
        - bin
        - runtime/bindings/python/iree/_runtime_libs
        - python_packages/iree_runtime/iree/_runtime_libs
      python: [runtime/bindings/python, python_packages/iree_runtime]
      requires: [numpy, ml-dtypes]
      version-file: iree/_runtime_libs/version.py
    refs: *iree-refs

  torch-mlir:
    packages: torch-mlir
    # The index's wheels from 2022 predate the FX importer.
    versions: ">=20240101"
    nightly:
      - https://github.com/llvm/torch-mlir/releases/expanded_assets/dev-wheels
      - https://github.com/llvm/torch-mlir-release/releases/expanded_assets/dev-wheels
    offers: [mlir-bindings, fx-importer, torch-mlir-opt]
    stand-ins: {mlir-opt: torch-mlir-opt}
    modules: torch_mlir
    env: {MLIR_BINDINGS: torch_mlir}
    python-api: {ir: torch_mlir.ir, passes: torch_mlir.passmanager, importer: torch_mlir.extras.fx_importer}
    tree:
      tools: [bin, python_packages/torch_mlir/torch_mlir/_mlir_libs]
      # Built inside LLVM's tree; and built on its own, or installed.
      python: [tools/torch-mlir/python_packages/torch_mlir, python_packages/torch_mlir]
      requires: [numpy, packaging]
    repository: https://github.com/llvm/torch-mlir
    refs:
      - {pattern: '\d{8}', ref: "v{version}"}
      - {ref: "main@{{date}}", exact: false}
    upstream:
      - repository: https://github.com/llvm/llvm-project
        installed: torch_mlir/_mlir_libs/libTorchMLIRAggregateCAPI.so
        pattern: '\.0git \(?([0-9a-f]{40})'
        submodule: externals/llvm-project
    note: >-
      The index holds one current torch-mlir build, so bisecting torch-mlir takes nightlies (--nightly)
      or local wheels (--find-links).

  # LLVM's bindings as CIRCT ships them, with years of releases on the index.
  circt:
    packages: circt
    offers: mlir-bindings
    modules: circt
    env: {MLIR_BINDINGS: circt}
    tree:
      python: [tools/circt/python_packages/circt_core, python_packages/circt_core]
      requires: numpy
    repository: https://github.com/llvm/circt
    # A dev build calls itself firtool-1.105.0-7-g2d2bee8dc. A release has only its tag there.
    commit-file: circt/_mlir_libs/libCIRCTBindingsPythonCAPI.so*
    commit-pattern: &circt-commit 'CIRCT (?:[\w.-]+-g)?([0-9a-f]{7,40})\b'
    refs:
      - {pattern: '\d+\.\d+\.\d+', ref: "firtool-{version}"}
      - {ref: "main@{{date}}", exact: false}
    upstream: &circt-upstream
      - {repository: https://github.com/llvm/llvm-project, submodule: llvm}

  # Ships LLVM's bindings as jaxlib.mlir.
  jaxlib:
    packages: jaxlib
    offers: mlir-bindings
    modules: jaxlib
    env: {MLIR_BINDINGS: jaxlib.mlir}
    repository: https://github.com/jax-ml/jax
    commit-file: jaxlib/version.py
    refs:
      - {pattern: '0\.[1-3]\.\d+|0\.4\.([12]?\d|3[0-2])', ref: "jaxlib-v{version}"}
      - {pattern: '\d+\.\d+\.\d+', ref: "jax-v{version}"}
      - {ref: "main@{{date}}", exact: false}
    upstream:
      - repository: https://github.com/openxla/xla
        file: [third_party/xla/revision.bzl, third_party/xla/workspace.bzl]
        pattern: 'XLA_COMMIT = "([0-9a-f]{40})"'
      - repository: https://github.com/llvm/llvm-project
        via: https://github.com/openxla/xla
        file: third_party/llvm/workspace.bzl
        pattern: 'LLVM_COMMIT = "([0-9a-f]{40})"'

  # LLVM's own nightly bindings.
  llvm:
    packages: mlir-python-bindings
    index: false
    nightly: https://llvm.github.io/eudsl
    offers: mlir-bindings
    modules: mlir
    # They ask for PyYAML<=6.0.1, which has no wheel from Python 3.13 on.
    overrides: pyyaml>=5.4
    env: {MLIR_BINDINGS: mlir}
    repository: https://github.com/llvm/llvm-project
    refs:
      - {pattern: '.*\+g?([0-9a-f]{7,40})', ref: "{1}"}
    note: The index holds only a placeholder under this name. Use --nightly or --find-links.

  # LLVM's own releases, as conda-forge builds them. Only some have the bindings. LLVM's build trees count as these.
  llvm-release:
    packages: mlir
    conda: true
    offers: [mlir-opt, mlir-translate]
    stand-ins: {iree-opt: mlir-opt, torch-mlir-opt: mlir-opt}
    companions:
      mlir-bindings: mlir-python-bindings
    triggers: {mlir: mlir-bindings}
    tree:
      tools: bin
      python: [tools/mlir/python_packages/mlir_core, python_packages/mlir_core]
      requires: [numpy, pyyaml]
    modules: mlir
    env: {MLIR_BINDINGS: mlir}
    repository: https://github.com/llvm/llvm-project
    refs:
      - {ref: "llvmorg-{version}"}

  pycde:
    packages: pycde
    offers: mlir-bindings
    # Some releases import these without declaring them.
    requires: [numpy, jinja2]
    modules: pycde
    env: {MLIR_BINDINGS: pycde.circt}
    repository: https://github.com/llvm/circt
    commit-file: pycde/circt/_mlir_libs/libPyCDE_CIRCTPythonCAPI.so*
    commit-pattern: *circt-commit
    refs:
      - {pattern: '(?!0\.0\.)\d+\.\d+\.\d+', ref: "pycde-{version}"}  # most of 0.0.x have no tag
      - {ref: "main@{{date}}", exact: false}
    upstream: *circt-upstream

# What a repro gets for an import or a tool. Any other import is never installed: its name may be a stranger's package.
imports:
  jax: jax
  ml_dtypes: ml-dtypes
  numpy: numpy
  onnx: onnx
  iree-import-onnx: onnx
  torch-mlir-import-onnx: onnx
  pytest: pytest
  scipy: scipy
  sympy: sympy
  torch: torch
  torchvision: torchvision
  # Widely used packages. An import that several of them provide, such as cv2, is left out.
  absl: absl-py
  accelerate: accelerate
  aiofiles: aiofiles
  aiohttp: aiohttp
  aiosqlite: aiosqlite
  albumentations: albumentations
  alembic: alembic
  altair: altair
  anndata: anndata
  annotated_types: annotated-types
  anyio: anyio
  apscheduler: apscheduler
  argcomplete: argcomplete
  arrow: arrow
  arviz: arviz
  asgiref: asgiref
  astroid: astroid
  astropy: astropy
  asyncpg: asyncpg
  attr: attrs
  attrs: attrs
  autograd: autograd
  awkward: awkward
  babel: babel
  bcrypt: bcrypt
  beartype: beartype
  bidict: bidict
  Bio: biopython
  bitarray: bitarray
  black: black
  bleach: bleach
  blinker: blinker
  blosc2: blosc2
  bokeh: bokeh
  boltons: boltons
  boto3: boto3
  botocore: botocore
  bottle: bottle
  bottleneck: bottleneck
  brotli: brotli
  bs4: beautifulsoup4
  cachetools: cachetools
  cartopy: cartopy
  catboost: catboost
  cattrs: cattrs
  cbor2: cbor2
  celery: celery
  certifi: certifi
  cffi: cffi
  cftime: cftime
  chardet: chardet
  charset_normalizer: charset-normalizer
  chex: chex
  click: click
  cloudpickle: cloudpickle
  colorama: colorama
  contourpy: contourpy
  coverage: coverage
  croniter: croniter
  cryptography: cryptography
  cvxpy: cvxpy
  cycler: cycler
  Cython: cython
  cytoolz: cytoolz
  dacite: dacite
  dash: dash
  dask: dask
  dataclasses_json: dataclasses-json
  datafusion: datafusion
  datasets: datasets
  dateparser: dateparser
  dateutil: python-dateutil
  decorator: decorator
  deepdiff: deepdiff
  defusedxml: defusedxml
  deltalake: deltalake
  diffusers: diffusers
  dill: dill
  diskcache: diskcache
  distributed: distributed
  django: django
  dns: dnspython
  docutils: docutils
  docx: python-docx
  dotenv: python-dotenv
  duckdb: duckdb
  einops: einops
  emoji: emoji
  equinox: equinox
  faker: faker
  falcon: falcon
  fastapi: fastapi
  fastavro: fastavro
  fastparquet: fastparquet
  feedparser: feedparser
  filelock: filelock
  fiona: fiona
  flake8: flake8
  flask: flask
  flask_sqlalchemy: flask-sqlalchemy
  flatbuffers: flatbuffers
  flax: flax
  fontTools: fonttools
  freezegun: freezegun
  frozendict: frozendict
  frozenlist: frozenlist
  fsspec: fsspec
  gensim: gensim
  geopandas: geopandas
  geopy: geopy
  gevent: gevent
  git: gitpython
  google.protobuf: protobuf
  graphviz: graphviz
  greenlet: greenlet
  grpc: grpcio
  gunicorn: gunicorn
  gymnasium: gymnasium
  h11: h11
  h2: h2
  h5netcdf: h5netcdf
  h5py: h5py
  holidays: holidays
  holoviews: holoviews
  html5lib: html5lib
  httpcore: httpcore
  httpx: httpx
  huggingface_hub: huggingface-hub
  humanize: humanize
  hydra: hydra-core
  hypothesis: hypothesis
  ibis: ibis-framework
  idna: idna
  igraph: igraph
  ijson: ijson
  imageio: imageio
  imblearn: imbalanced-learn
  importlib_metadata: importlib-metadata
  importlib_resources: importlib-resources
  IPython: ipython
  isodate: isodate
  isort: isort
  itsdangerous: itsdangerous
  jaxtyping: jaxtyping
  jedi: jedi
  jinja2: jinja2
  jmespath: jmespath
  joblib: joblib
  jsonpickle: jsonpickle
  jsonschema: jsonschema
  jwt: pyjwt
  keras: keras
  kiwisolver: kiwisolver
  kornia: kornia
  lark: lark
  libcst: libcst
  librosa: librosa
  lightgbm: lightgbm
  lightning: lightning
  llvmlite: llvmlite
  lmdb: lmdb
  loguru: loguru
  lxml: lxml
  lz4: lz4
  mako: mako
  markdown: markdown
  markdown_it: markdown-it-py
  markupsafe: markupsafe
  marshmallow: marshmallow
  matplotlib: matplotlib
  mistune: mistune
  mock: mock
  more_itertools: more-itertools
  mpl_toolkits: matplotlib
  mpmath: mpmath
  msgpack: msgpack
  msgspec: msgspec
  multidict: multidict
  mypy: mypy
  nacl: pynacl
  nanobind: nanobind
  narwhals: narwhals
  natsort: natsort
  nbconvert: nbconvert
  nbformat: nbformat
  netaddr: netaddr
  netCDF4: netcdf4
  networkx: networkx
  nibabel: nibabel
  nltk: nltk
  numba: numba
  numcodecs: numcodecs
  numexpr: numexpr
  omegaconf: omegaconf
  onnxruntime: onnxruntime
  onnxscript: onnxscript
  openpyxl: openpyxl
  OpenSSL: pyopenssl
  opt_einsum: opt-einsum
  optax: optax
  optree: optree
  optuna: optuna
  orjson: orjson
  ortools: ortools
  packaging: packaging
  pandas: pandas
  pandera: pandera
  paramiko: paramiko
  parso: parso
  pathspec: pathspec
  patsy: patsy
  pdfminer: pdfminer-six
  pdfplumber: pdfplumber
  peewee: peewee
  peft: peft
  pendulum: pendulum
  pexpect: pexpect
  phonenumbers: phonenumbers
  pikepdf: pikepdf
  PIL: pillow
  pint: pint
  platformdirs: platformdirs
  plotly: plotly
  plotnine: plotnine
  pluggy: pluggy
  polars: polars
  pptx: python-pptx
  prettytable: prettytable
  prometheus_client: prometheus-client
  prompt_toolkit: prompt-toolkit
  psutil: psutil
  pulp: pulp
  pyarrow: pyarrow
  pyasn1: pyasn1
  pybind11: pybind11
  pycparser: pycparser
  pydantic: pydantic
  pydantic_core: pydantic-core
  pydantic_settings: pydantic-settings
  pydicom: pydicom
  pydot: pydot
  pyflakes: pyflakes
  pygments: pygments
  pylint: pylint
  pymc: pymc
  pymongo: pymongo
  pymupdf: pymupdf
  pymysql: pymysql
  pyogrio: pyogrio
  pyparsing: pyparsing
  pypdf: pypdf
  pyproj: pyproj
  pyrsistent: pyrsistent
  pytensor: pytensor
  pytest_asyncio: pytest-asyncio
  pytest_mock: pytest-mock
  pytorch_lightning: pytorch-lightning
  pytz: pytz
  pywt: pywavelets
  pyzipper: pyzipper
  qrcode: qrcode
  rapidfuzz: rapidfuzz
  rasterio: rasterio
  rdflib: rdflib
  rdkit: rdkit
  redis: redis
  referencing: referencing
  regex: regex
  reportlab: reportlab
  requests: requests
  responses: responses
  rich: rich
  rpds: rpds-py
  rtree: rtree
  ruamel.yaml: ruamel-yaml
  ruff: ruff
  rustworkx: rustworkx
  safetensors: safetensors
  sanic: sanic
  schema: schema
  scrapy: scrapy
  seaborn: seaborn
  semver: semver
  sentencepiece: sentencepiece
  serial: pyserial
  shap: shap
  shapely: shapely
  simplejson: simplejson
  six: six
  skimage: scikit-image
  sklearn: scikit-learn
  slugify: python-slugify
  sniffio: sniffio
  sortedcontainers: sortedcontainers
  soundfile: soundfile
  soupsieve: soupsieve
  spacy: spacy
  sparse: sparse
  sphinx: sphinx
  sqlalchemy: sqlalchemy
  sqlglot: sqlglot
  sqlmodel: sqlmodel
  sqlparse: sqlparse
  starlette: starlette
  statsmodels: statsmodels
  structlog: structlog
  tables: tables
  tabulate: tabulate
  tenacity: tenacity
  tensorflow: tensorflow
  termcolor: termcolor
  textual: textual
  threadpoolctl: threadpoolctl
  tifffile: tifffile
  tiktoken: tiktoken
  timm: timm
  tinycss2: tinycss2
  tokenizers: tokenizers
  toml: toml
  tomli: tomli
  tomli_w: tomli-w
  tomlkit: tomlkit
  toolz: toolz
  torchaudio: torchaudio
  torchmetrics: torchmetrics
  tornado: tornado
  tqdm: tqdm
  traitlets: traitlets
  transformers: transformers
  trimesh: trimesh
  trio: trio
  triton: triton
  twisted: twisted
  typeguard: typeguard
  typer: typer
  typing_extensions: typing-extensions
  typing_inspect: typing-inspect
  tzdata: tzdata
  tzlocal: tzlocal
  ujson: ujson
  uncertainties: uncertainties
  unidecode: unidecode
  urllib3: urllib3
  uvicorn: uvicorn
  uvloop: uvloop
  validators: validators
  voluptuous: voluptuous
  watchdog: watchdog
  wcwidth: wcwidth
  websocket: websocket-client
  websockets: websockets
  werkzeug: werkzeug
  wrapt: wrapt
  xarray: xarray
  xgboost: xgboost
  xlrd: xlrd
  xlsxwriter: xlsxwriter
  xmlschema: xmlschema
  xmltodict: xmltodict
  xxhash: xxhash
  yaml: pyyaml
  yarl: yarl
  zarr: zarr
  zipp: zipp
  zmq: pyzmq
  zstandard: zstandard

# Most repros use these only for their data or their checks, so another package is suspected first.
supporting: [jax, matplotlib, ml-dtypes, numpy, onnx, packaging, pandas, pytest, scipy, sympy, torch, torchvision, typing-extensions]

profiles:
  # Each repro on both sides of the edges that its header names, and on each family's newest build.
  default:
    edges: true
    workarounds: true
    # The table of the failure at exit: every cell of it.
    in-full: [conv2d, resnet18, multihead_attention, turbine_linear, get_from_buffer]
    builds:
      - iree-base-compiler==3.2.0
      - iree-base-compiler==3.3.0
      - iree-base-compiler==3.6.0
      - iree-base-compiler==3.7.0
      - iree@latest
      - iree-rt@latest
      - circt==1.105.0
      - circt==1.106.0
      - circt==1.126.0
      - circt==1.127.0
      - circt@latest
      - torch-mlir@latest
      - pycde@latest

  # Apart from the default, to which their wheels would add 2 GB.
  jaxlib:
    edges: true
    in-full: get_from_buffer
    builds: jaxlib@latest

  llvm-release:
    pythons: "3.12"
    builds: [llvm-release==17.0.6, llvm-release==19.1.7, llvm-release==21.1.8]

  quick:
    repros: get_from_buffer
    pythons: ["3.11", "3.13"]
    builds:
      - iree-base-compiler==3.2.0
      - iree-base-compiler==3.3.0
      - iree-base-compiler==3.6.0
      - iree-base-compiler==3.7.0
      - circt==1.126.0
      - circt==1.127.0

  full:
    workarounds: true
    builds: [iree, iree-rt, torch-mlir, circt, pycde, jaxlib]

  nightly:
    nightly: true
    pythons: ["3.11", "3.13"]
    builds: ["iree@latest:3", "torch-mlir@latest:3", "llvm@latest:3"]

bisect:
  repro: get_from_buffer
  package: iree
  python: "3.11"
