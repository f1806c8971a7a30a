from rearing.inputs.scripts import is_unspaced


def test_letters_and_punctuation_of_unspaced_scripts_are_known():
    assert all(map(is_unspaced, "猫がネコーกๆ。、「」\uff01\uff0c។။"))
    assert not any(map(is_unspaced, ["a", ".", " ", "\u3000", "한", "é", "1", ""]))
