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
