import toy


def test_it_runs():
    toy.run()
