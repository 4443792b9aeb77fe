from benchmarks.random_specs import measure


def test_random_specs_are_refused_or_agree_with_the_oracle(tmp_path):
    assert measure(tmp_path, 12)["agree"] == 12
