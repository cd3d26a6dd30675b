def test_a_compiler_input_loses_only_its_byte_order_mark(load):
    repro = load("\ufeff// RUN: opt %s\r\n// /// script\r\n// tool.repro-matrix.timeout = 2.5\r\n// ///\r\n", "a.mlir")
    assert (repro.words(), repro.needs, repro.budget) == (["opt", "a.mlir"], ("opt",), 2.5)
    assert repro.content.startswith(b"// RUN: opt %s\r\n")
