"""The tokenizers, against the reference and against known values."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngramfast as nf

from .reference import tokens as reference
from .strategies import strings, tokenizers


@given(strings, tokenizers, st.booleans())
def test_tokens(text, tokenizer, paragraphs):
    expected = reference.tokenize(text, tokenizer, paragraphs)
    assert nf.tokenize(text, tokenizer, paragraphs=paragraphs) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Paid 12 on 1/1/2015. B2B!", "paid <num> on <date> | <combo>"),
        ("2015-08-21, 21.08.2015, 8/21/15", "<date> <date> <date>"),
        ("42 3.14 $1,000 12:30 1.2.10 ٤٢", "<num> <num> <num> <num> <num> <num>"),
        ("2nd mp3 3.5mm", "<combo> <combo> <combo>"),
        ("See https://example.org/a?b=1. Or (www.example.org)", "see <url> | or <url>"),
        ("Don’t 'quote' well-known", "don't quote well known"),
        (
            "Dr. J. Smith of the U.S. left. So did I. Bye",
            "dr j smith of the u s left | so did i | bye",
        ),
        ('He said "Stop!" Why?! a.b', "he said stop | why | a b"),
        ("one\rtwo\r\nthree", "one | two | three"),
        ("Cafe\u0301 İSTANBUL ΟΔΟΣ", "café istanbul οδος"),
        ("मैं हिंदी बोलता हूँ। Привет, мир", "मैं हिंदी बोलता हूँ | привет мир"),
        ("我爱茶。お茶 ok", "我 爱 茶 | お 茶 ok"),
        ("<s> the <UNK> cools </s>", "the <unk> cools"),
        ("tea\xa0cools 😀\ufe0f \ud83d", "tea cools"),
    ],
)
def test_words(text, expected):
    assert nf.tokenize(text) == [sentence.split() for sentence in expected.split("|")]


def test_paragraphs_join_wrapped_lines():
    assert nf.tokenize("a b\nc\n \nd", paragraphs=True) == [["a", "b", "c"], ["d"]]


def test_whitespace_splits_at_ascii_only_and_changes_nothing():
    assert nf.tokenize("Te\u0301a.\vb\xa0c\0\nd", "whitespace") == [
        ["Te\u0301a.", "b\xa0c\0"],
        ["d"],
    ]


def test_chars():
    assert nf.tokenize(" Ab  e\u0301 \nd ", "chars") == [["A", "b", "▁", "é"], ["d"]]


def test_typed_apostrophes_and_emphasis():
    assert nf.tokenize("It´s _hot._ *No!* Tea") == [["it's", "hot"], ["no"], ["tea"]]


def test_han_characters_are_joined_without_spaces():
    assert nf.WordModel.train_texts(["我喜欢 tea 啊"]).generate() == "我喜欢 tea 啊"
