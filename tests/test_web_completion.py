"""Where typing has stopped, and what accepting a word inserts, under each tokenizer."""

import functools

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngramfast as nf
from ngramfast.web.completion import Caret


@functools.cache
def model(tokenizer, **options):
    return nf.WordModel.train_texts(["the tea"], tokenizer=tokenizer, **options)


@pytest.mark.parametrize(
    ("tokenizer", "typed", "word", "context", "result"),
    [
        ("words", "", "the", "", "The "),
        ("words", "so thanks for the ", "tea", "thanks for the", "so thanks for the tea "),
        ("words", "the te", "tea", "the", "the tea "),
        ("words", "the Te", "tea", "the", "the Tea "),
        ("words", "THE TE", "tea", "the", "THE TEA "),
        ("words", "E\u0301c", "école", "", "École "),
        ("words", "th", "the", "", "the "),
        ("words", "to pa", "Paris", "to", "to Paris "),
        ("words", "I’", "I'm", "", "I'm "),
        ("words", "I don’t", "don't", "i", "I don't "),
        ("words", "Hot.", "the", "", "Hot. The "),
        ("words", "Dr.", "tea", "dr", "Dr. tea "),
        ("words", "hot,", "the", "hot", "hot, the "),
        ("words", "hot,t", "the", "hot", "hot,the "),
        ("words", 'say "', "the", "say", 'say "the '),
        ("words", '"say"', "the", "say", '"say" the '),
        ("words", "(well-", "made", "well", "(well-made "),
        ("words", "at 12 🚲cafe\u0301", "cafés", "at <num>", "at 12 🚲cafés "),
        ("words", "यह कि", "किताब", "यह", "यह किताब "),
        ("words", "我喝", "茶", "我 喝", "我喝茶"),
        ("whitespace", "Hot. (te", "(tea)", "Hot.", "Hot. (tea) "),
        ("whitespace", "hot\n", "the", "", "hot\nthe "),
        ("chars", "the", "▁", "t h e", "the "),
        ("chars", "the ", "t", "h e ▁", "the t"),
    ],
)
def test_accepting(tokenizer, typed, word, context, result):
    caret = Caret(model(tokenizer), typed)
    assert caret.context == context.split()
    assert caret.before + caret.insertion(word) == result


def test_the_context_follows_the_models_settings():
    assert Caret(model("words", paragraphs=True), "the\n").context == ["the"]
    assert Caret(model("words", order=1), "the ").context == []


@given(
    st.sampled_from(["words", "whitespace", "chars"]),
    st.text() | st.text("aA1 .'<s>\n\u0301\u00ad茶:/w"),
)
def test_any_text_is_split_without_loss(tokenizer, text):
    caret = Caret(model(tokenizer), text)
    assert caret.before + caret.prefix == text
    assert " " not in caret.prefix
    if caret.prefix:
        assert caret.sentences(text + "a")[-1][-1:] == caret.sentences(caret.prefix + "a")[0]
    else:
        assert caret.insertion("tea").strip().lower() == "tea"
