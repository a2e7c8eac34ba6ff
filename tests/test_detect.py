"""The bundled detector, on the kinds of text that users really bring."""

import base64
import json
import random
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngramfast as nf

from .conftest import ROOT
from .strategies import joined, strings, threads

ENGLISH = "We went to the market this morning and bought some fresh bread for the children. "
FRENCH = "Nous sommes allés au marché ce matin et nous avons acheté du pain pour les enfants. "
RUSSIAN = "Вчера мы долго гуляли по старому парку и кормили уток. "
CHINESE = "今天天气很好，我们下午一起去公园散步吧。"
SENTENCES = {
    "en": ENGLISH,
    "fr": FRENCH,
    "ru": RUSSIAN,
    "zh": CHINESE,
    "de": "Die Straße vor unserem Haus wird nächste Woche gesperrt.",
    "tr": "Yarın sabah erkenden yola çıkıp annemi ziyaret edeceğim.",
    "vi": "Hôm nay trời rất đẹp nên chúng tôi đi dạo.",
    "el": "Το μουσείο είναι κλειστό κάθε Δευτέρα.",
    "ko": "오늘은 날씨가 좋아서 공원에 갔습니다.",
    "ja": "駅の近くで新しいパン屋を見つけました。",
    "hi": "मैं कल सुबह बाज़ार जाकर सब्ज़ी लाऊँगा।",
    "ar": "سأذهب إلى السوق غدا لشراء الخبز.",
}
NOISE = [
    "{} https://example.org/the-best-of-all-things?and=more",
    "@the_baker {} #bread #freshfromtheoven",
    '<div class="the main content"><style>p {{ color: red }}</style><p>{}</p></div>',
    "<script>if (a < b) return the.first.of(them);</script>{}<!-- not for the reader -->",
    "\0{}\x1b \ud83d 🍐 someone@example.org 9f8e7d6c",
]

detector = nf.Detector()
mixtures = st.one_of(
    strings, joined(st.one_of(strings, st.sampled_from([*SENTENCES.values()])), 30)
)


@pytest.mark.parametrize(("code", "text"), SENTENCES.items(), ids=SENTENCES)
def test_sentences_in_every_form(code, text):
    assert nf.detect(text) == code
    assert detector.rank(text)[0][1] > 0.65
    assert nf.detect(text.upper()) == code
    assert detector.rank(unicodedata.normalize("NFD", text)) == detector.rank(text)
    assert [nf.detect(noise.format(text)) for noise in NOISE] == [code] * len(NOISE)


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("ru", "Установите Adobe Photoshop Lightroom Classic"),
        ("zh", "我用 Visual Studio Code 和 GitHub Copilot"),
        ("ja", "iPhone 15 Pro Max を買った"),
        ("ko", "USB케이블이 없어요"),
        ("en", "The word for thank you is спасибо"),
        ("en", "𝐓𝐡𝐢𝐬 𝐢𝐬 ｗｉｄｅ ａｎｄ 𝐛𝐨𝐥𝐝"),
        ("fr", "ferm&eacute; l&#39;&#233;t&#xE9;"),
        ("vi", "toi khong biet ban dang noi gi"),
        ("zh", "好！！！"),
        ("fr", "1234 " * 5000 + FRENCH + "\n" * 5000),
        ("fr", f"<script>{'var the = first + of + them; ' * 900}</script>{FRENCH}"),
    ],
    ids=lambda value: value[:20],
)
def test_hard_cases(code, text):
    assert nf.detect(text) == code


@pytest.mark.parametrize(
    "text",
    [
        *["", " \n", "12:30, 4.5%", "🚲🍐", "❤\ufe0f", "¯\\_(ツ)_/¯", "\udce9", "ᏣᎳᎩ"],
        *["https://example.org/a", "www.example.org", "someone@example.org", "/usr/local/bin"],
        *["asdfghjkl", "sdkjfhskdjfh ksjdhf", "zzzzzz xxxxx", "фывапролд йцукен"],
        base64.b64encode(random.Random(0).randbytes(3000)).decode(),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_text_without_language(text):
    assert (nf.detect(text), detector.rank(text)) == ("und", [("und", 0.0)])


def test_the_collected_cases(shared):
    lines = (shared / "cases" / "detect.jsonl").read_text("utf-8").splitlines()
    wrong = [
        case for case in map(json.loads, lines) if nf.detect(case["text"]) not in case["expect"]
    ]
    assert not wrong


@pytest.mark.parametrize("size", [1, 2, 10, 100, 3000])
def test_a_document_is_in_its_main_language_and_spans_find_the_boundary(size):
    text, boundary = ENGLISH * size + FRENCH * 3 * size, len(ENGLISH) * size
    assert nf.detect(text) == nf.detect(FRENCH * 3 * size + ENGLISH * size) == "fr"
    assert detector.spans(text) == [(0, boundary, "en"), (boundary, len(text), "fr")]


def test_spans_are_in_string_indices():
    parts = [
        ("en", "😀\ud83d " + ENGLISH),
        ("ru", f"«{RUSSIAN}» "),
        ("en", ENGLISH),
        ("zh", CHINESE),
    ]
    text = "".join(part for _, part in parts)
    assert [(code, text[start:end]) for start, end, code in detector.spans(text)] == parts
    assert (detector.spans(""), detector.spans("42")) == ([], [(0, 2, "und")])


@given(st.lists(mixtures, max_size=5), threads)
def test_every_way_of_asking_agrees(texts, cores):
    answers = [nf.detect(text) for text in texts]
    rankings = [detector.rank(text, k=4) for text in texts]
    assert detector.detect_many(iter(texts), threads=cores) == answers
    assert detector.rank_many(texts, k=4, threads=cores) == rankings
    for answer, ranking in zip(answers, rankings, strict=True):
        codes, confidences = zip(*ranking, strict=True)
        assert codes[0] == answer
        assert len(set(codes)) == (1 if answer == "und" else 4)
        assert list(confidences) == sorted(confidences, reverse=True)
        assert 0 <= sum(confidences) <= 1.000001


@given(mixtures)
def test_spans_cover_any_text(text):
    spans = detector.spans(text)
    assert "".join(text[start:end] for start, end, _ in spans) == text
    assert all(start < end for start, end, _ in spans)


def test_large_batches_keep_their_order():
    codes = random.Random(0).choices(list(SENTENCES), k=20_000)
    assert detector.detect_many((SENTENCES[code] for code in codes), threads=3) == codes


def test_choosing_among_some_languages():
    few = nf.Detector(languages=["spa", "IT"])
    assert few.languages == ["es", "it"]
    assert few.detect_many(["obrigado pela ajuda", "gatto", RUSSIAN]) == ["es", "it", "und"]
    assert [code for code, _ in few.rank("gatto", k=5)] == ["it", "es"]
    assert few.rank(ENGLISH)[0][1] < 0.5


def test_minimum_confidence():
    strict = nf.Detector(min_confidence=0.9)
    assert strict.detect_many(["taxi", FRENCH]) == ["und", "fr"]
    assert strict.rank("taxi") == [("und", 0.0)]


@pytest.mark.parametrize(
    ("code", "meant"),
    [
        ("enn", "en"),
        ("jp", "ja"),
        ("pt-BR", "pt"),
        ("french", "fr"),
        ("Dutch", "nl"),
        ("Chinese", "zh"),
        ("German", "de"),
        ("Greek", "el"),
        ("Persian", "fa"),
        ("farsi", "fa"),
        ("Spansh", "es"),
    ],
)
def test_an_unknown_code_suggests_the_nearest(code, meant):
    with pytest.raises(ValueError, match=f'unknown language "{code}"; did you mean "{meant}"'):
        nf.Detector(languages=["de", code])


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: nf.detect(b"bytes"), TypeError),
        (lambda: detector.detect_many("one text"), TypeError),
        (lambda: detector.detect_many(["text", 1]), TypeError),
        (lambda: detector.rank("text", k=-1), ValueError),
        (lambda: nf.Detector(languages="en"), TypeError),
        (lambda: nf.Detector(languages=[]), ValueError),
        (lambda: nf.Detector(min_confidence=65), ValueError),
    ],
)
def test_bad_arguments(call, error):
    with pytest.raises(error):
        call()


def test_the_command_on_texts_files_and_lines(cli, write):
    assert cli("detect", "--text", FRENCH).stdout.startswith("fr\t0.9")
    assert cli("detect", stdin=RUSSIAN * 200_000 + ENGLISH).stdout.startswith("ru\t")
    write("a", (ENGLISH * 10_000 + FRENCH * 70_000).encode("utf-16"))
    write("b", "")
    rows = [line.split("\t") for line in cli("detect", "a", "b").stdout.splitlines()]
    assert [(row[0], row[2]) for row in rows] == [("fr", "a"), ("und", "b")]

    lines = f"{ENGLISH}\r\n\n{CHINESE}\n" * 3000 + FRENCH
    for done in (
        cli("detect", "--lines", stdin=lines),
        cli("detect", "--lines", write("c", lines)),
    ):
        assert [line.split("\t")[0] for line in done.stdout.splitlines()] == [
            "en",
            "und",
            "zh",
        ] * 3000 + ["fr"]

    record = json.loads(
        cli("detect", "--text", "gatto", "--languages", "es,it,pt", "--top", "3", "--json").stdout
    )
    assert (record["language"], {other["language"] for other in record["others"]}) == (
        "it",
        {"es", "pt"},
    )
    assert (
        cli("detect", "--spans", "--text", ENGLISH + RUSSIAN).stdout == "en\t0\t81\nru\t81\t136\n"
    )
    assert cli("detect", "--list").stdout.split() == detector.languages


@pytest.mark.parametrize("tag", ["<script>", "<style>", "<!--"])
def test_a_tag_that_is_only_mentioned_hides_nothing(tag):
    assert nf.detect(f"The {tag} {FRENCH}") == "fr"
    assert nf.detect(f"{FRENCH}{tag} var the = first + of + them; {ENGLISH * 2}") == "fr"
    assert nf.detect(f"<p>{FRENCH}</p>{tag} {ENGLISH * 2}") == "fr"
    assert nf.detect(f"{tag} " * 20_000 + FRENCH) == "fr"


def test_every_bundled_language_is_known_by_name():
    names = (ROOT / "src" / "detect" / "names.txt").read_text("utf-8").splitlines()
    assert [line.split()[0] for line in names] == detector.languages


def test_a_subclass_of_str_is_read_as_it_is_stored():
    class Odd(str):
        def __getitem__(self, _):
            return FRENCH

    assert nf.detect(Odd(ENGLISH * 10_000)) == "en"


@pytest.mark.parametrize("languages", [None, ["en", "de", "ru", "uk", "hi"]])
def test_a_single_word_gets_the_answer_of_its_ranking(languages):
    chosen = nf.Detector(languages)
    texts = [*SENTENCES.values(), (ROOT / "examples/messages.txt").read_text()]
    words = {word for text in texts for word in text.split()}
    words |= {unicodedata.normalize("NFD", word.upper()) for word in words}
    words |= {a + b for a in "abcdeноप" for b in ["", *"aeiouyаеिे\u0301"]}
    for shape in ["{}", "{}.", "({})", ".{}", "#{}", "{}2", "{} ", "(^{}^)", "\u0301{}", "{0}.{0}"]:
        texts = list(map(shape.format, words))
        assert chosen.detect_many(texts) == [it[0][0] for it in chosen.rank_many(texts)]


def test_doubled_angle_brackets_are_quotation_marks():
    assert detector.detect_many(["<<Bonjour le monde>>", "<<Guten Morgen>>"]) == ["fr", "de"]


@pytest.mark.parametrize("length", range(765, 772))
def test_texts_on_the_stack_and_on_the_heap(length):
    assert nf.detect(RUSSIAN.strip().rjust(length)) == "ru"
