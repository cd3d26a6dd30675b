format: 1
corpus: repros
pythons: ["3.11"]
families:
  toys:
    packages: [old-toy, toy]
    versions: ">=1"
    index: true
    nightly: https://example.org/nightly
    modules: toy
    offers: [bindings, toy-opt, toy-compile]
    stand-ins: {mlir-opt: toy-opt}
    companions: {pair: friend}
    triggers: {friend: pair}
    in-step: runtime
    requires: [friend]
    env: {BINDINGS: toy}
    repository: https://git.example/toy
    commit-file: toy/commit.*
    commit-pattern: 'built from (\w+)'
    refs:
      - {pattern: '(\d+)\.0', ref: "v{1}.0", exact: false}
    upstream:
      - repository: https://git.example/base
        submodule: base
        fork: https://git.example/fork
        branch: trunk
    note: A made-up family.
  runtime:
    packages: toy-runtime
    modules: toy_runtime
  rival:
    packages: rival
    repository: https://git.example/rival
    upstream:
      - {repository: https://git.example/middle, installed: rival/middle.txt, file: [moved, pin]}
      - {repository: https://git.example/base, via: https://git.example/middle, file: deps, pattern: 'BASE = (\w+)'}
  forged:
    packages: forged
    conda: true
    offers: forged-opt
imports:
  buddy: friend
profiles:
  default:
    builds: toys
    repros: [planted, input]
    pythons: "3.11"
    workarounds: true
    nightly: false
  edges:
    builds: toys@latest
    edges: true
bisect:
  repro: planted
  package: toys
  python: "3.11"
