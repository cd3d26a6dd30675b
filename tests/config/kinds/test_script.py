def test_a_script_with_no_header_in_any_encoding_is_run_as_it_is(load):
    latin = b"# coding: latin-1\nprint('caf\xe9')\n"
    assert load(latin).content == latin
