format: 1
corpus: repros
pythons: ["3.11"]
families:
  toys:
    packages: [old-toy, toy]
    versions: ">=1"
    index: true
    nightly: https://example.org/nightly
    offers: [bindings, toy-opt]
    companions: {pair: friend}
    requires: [friend]
    env: {BINDINGS: toy}
    repository: https://example.org/toy
    commit-file: toy/commit.txt
    refs:
      - {pattern: '(\d+)\.0', ref: "v{1}", exact: false}
    note: A made-up family.
profiles:
  default:
    builds: toys
    repros: [planted, input]
    pythons: "3.11"
    workarounds: true
    nightly: false
bisect:
  repro: planted
  package: toys
  python: "3.11"
