from tests.support.probing import run


def test_the_script_runs_as_main_in_a_clean_environment(monkeypatch):
    for name in ("PYTHONPATH", "PYTHONSTARTUP", "LD_PRELOAD_NOT", "SECRET_TOKEN"):
        monkeypatch.setenv(name, "/nonexistent")
    _, evidence = run("print(__name__, sys.argv, os.listdir(), sorted(os.environ), any('hook' in p for p in sys.path))")
    assert evidence.stdout == "__main__ ['case.py'] ['case.py'] ['HOME', 'LANG', 'PATH', 'TMPDIR'] False\n"
