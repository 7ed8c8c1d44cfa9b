import pytest
from hypothesis import given
from hypothesis import strategies as st

from stores.text import composed, cut_sentences, normalise, sentences, terms


@given(st.text(alphabet='ab1 .!?\n。"') | st.text())
def test_cutting_loses_nothing(text):
    assert "".join(cut_sentences(text)) == text


def test_abbreviations_decimals_and_list_numbers_end_no_sentence():
    text = "It costs $5.50, e.g. in the U.S. only. Then:\n1. Open it. Done!"
    assert sentences(text) == ["It costs $5.50, e.g. in the U.S. only.", "Then:", "1. Open it.", "Done!"]
    for whole in ("Lists, maps etc. are refused.", "Cherchez « Facture No. » ici."):
        assert sentences(whole) == [whole]


@pytest.mark.parametrize(
    ("typed", "clean"), [("CAFÉ refunds", "cafe refund"), ("ＥＲＲ－４０１２", "err-4012")]
)
def test_spellings_of_a_word_are_one_term(typed, clean):
    assert terms(typed) == terms(clean)


def test_codes_and_chinese_have_terms():
    assert terms("ERR-4012 退货政策") == ["err", "4012", "err4012", "退货", "货政", "政策"]


def test_a_heap_of_accents_is_cut_before_it_is_sorted():
    assert len(composed("x" + "\u0316\u0301" * 5000)) == 31
    assert normalise("Caf" + "e\u0316\u0301" * 2) == "cafee"
