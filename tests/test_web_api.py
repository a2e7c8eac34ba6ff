"""The JSON API and the `serve` command, over real connections to a server that the tests start."""

import json
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from starlette.applications import Starlette
from starlette.routing import Mount

import ngramfast as nf
from ngramfast.web import create_app
from ngramfast.web.api import MAX_BODY_BYTES, MAX_SPANS, SHOWN_CHARACTERS
from ngramfast.web.guard import Guard

from .conftest import ROOT
from .servers import embedded, serving

ENGLISH, FRENCH = (
    (ROOT / "examples" / name).read_text("utf-8") for name in ("english.txt", "french.txt")
)


@pytest.fixture(scope="module")
def server():
    with serving("--allow-host", "Words.Example") as client:
        yield client


@pytest.mark.parametrize(
    "fields", [{}, {"text": "thanks for the"}, {"text": "café & a", "k": 2, "prefix": "b"}]
)
def test_predict_is_the_models(server, fields):
    answer = server.ask("predict", **fields)
    assert [tuple(it.values()) for it in answer["predictions"]] == nf.predict(**fields)
    assert json.loads(server.send("GET", f"/api/predict?{urlencode(fields)}")[2]) == answer


def test_detect_is_the_detectors(server):
    text, detector = "🚲🚲 Hello, how are you today? Je vais très bien, merci.", nf.Detector()
    answer = server.ask("detect", text=text, k=2)
    assert [tuple(it.values()) for it in answer["ranking"]] == detector.rank(text, 2)
    assert (answer["language"], answer["confidence"]) == detector.rank(text)[0]
    assert [tuple(it.values()) for it in answer["spans"]] == detector.spans(text)
    assert server.ask("detect", text="")["language"] == "und"
    assert len(server.ask("detect", text=(ENGLISH + FRENCH) * 600)["spans"]) == MAX_SPANS


PIECES = st.sampled_from([*"ab é\n\r\t\0𝄞\ufeff", "e\u0301", "\r\n", " \n\n"])
TEXTS = st.lists(PIECES, max_size=12).map("".join).filter(lambda it: it.strip(" \n\r\t\ufeff"))


@given(st.tuples(TEXTS, TEXTS, TEXTS), st.sampled_from(["mle", "add-one", "good-turing"]))
def test_guess_is_the_same_as_for_files(server, write, texts, smoothing):
    texts = dict(zip(["text1", "text2", "test"], texts, strict=True))
    files = [write(name, text) for name, text in texts.items()]
    expected = nf.guess(*files, smoothing, max_unseen=None)
    answer = server.ask("guess", **texts, smoothing=smoothing)
    assert answer["verdict"] == expected.verdict
    assert [(it["bigram"], it["count"], it["weight"]) for it in answer["weights"]] == (
        expected.weights
    )
    assert nf.BigramModel.from_text(answer["counted"]) == nf.BigramModel.from_file(files[2])
    for side in (1, 2):
        logprob, table = answer[f"logprob{side}"], answer[f"table{side}"]
        assert (float("-inf") if logprob is None else logprob) == getattr(
            expected, f"logprob{side}"
        )
        unseen = [(it["bigram"], it["line"]) for it in answer[f"unseen{side}"]]
        assert unseen == getattr(expected, f"unseen{side}")
        assert table["total"] == sum(map(sum, table["counts"]))
        assert table["total"] == nf.BigramModel.from_file(files[side - 1]).total


def test_guess_takes_a_saved_table_and_a_book(server):
    table = (ROOT / "examples" / "french.bigrams").read_text("utf-8")
    answer = server.ask("guess", text1=ENGLISH * 20_000, text2=table, test=FRENCH * 20_000)
    assert answer["verdict"] == "Guess LANGUAGE2"
    assert f"total\t{answer['table2']['total']}\n" in table
    assert (answer["counted"], answer["truncated"]) == ((FRENCH * 99)[:SHOWN_CHARACTERS], True)


def test_a_path_is_only_text(server):
    path = str(ROOT / "examples" / "english.txt")
    answer = server.ask("guess", text1=path, text2="-", test=path)
    assert (answer["table1"]["total"], answer["table2"]["total"]) == (len(path) + 1, 2)
    for address in ("/../api.py", "/%2e%2e/api.py", "/static/main.js", path):
        assert "nothing is here" in server.refusal(404, "GET", address)


@pytest.mark.parametrize(
    ("method", "body", "message"),
    [
        ("predict", b"", "not valid JSON"),
        ("predict", b'{"text": "caf\xe9"}', "UTF-8"),
        ("predict", b'{"text": "\\ud83d"}', "surrogate"),
        ("predict", b'{"\\udc00": 1}', "surrogate"),
        pytest.param("predict", b"[" * 100_000, "not valid JSON", id="deep"),
        ("predict", b'["a"]', "must be a JSON object"),
        ("predict", b'{"text": null}', '"text" must be a string'),
        ("predict", b'{"model": "m.ngf"}', 'unknown field "model"; the fields are text, k, prefix'),
        *[
            ("suggest", b'{"k": %s}' % k, '"k" must be a whole number from 1 to 1000')
            for k in (b"0", b"-1", b"1001", b"9" * 30, b"1.5", b"true", b'"5"')
        ],
        ("detect", b"{}", '"text" is missing'),
        ("guess", b'{"text1": "a", "text2": " \\n", "test": "a"}', '"text2" is empty'),
        ("guess", b'{"text1": "a", "text2": "b", "test": "a", "smoothing": "x"}', "mle, add-one"),
        ("guess", b'{"text1": "ngramfast bigram table 1", "text2": "b", "test": "a"}', "damaged"),
    ],
)
def test_a_bad_body_is_explained(server, method, body, message):
    assert message in server.refusal(400, "POST", f"/api/{method}", body)


def test_a_bad_query_or_method_is_explained(server):
    assert "UTF-8" in server.refusal(400, "GET", "/api/predict?text=%ed%a0%bd")
    assert "whole number" in server.refusal(400, "GET", f"/api/predict?k={'9' * 5000}")
    assert "POST" in server.refusal(405, "DELETE", "/api/predict")
    assert "GET" in server.refusal(405, "POST", "/")


@settings(max_examples=300)
@given(
    st.sampled_from(["predict", "suggest", "detect", "guess", "info"]),
    st.dictionaries(
        st.sampled_from(["text", "k", "prefix", "text1", "text2", "test", "smoothing"]),
        st.text(st.characters()) | st.integers() | st.floats() | st.none(),
        max_size=3,
    ),
)
def test_no_request_breaks_the_server(server, method, fields):
    status, _, body = server.send("POST", f"/api/{method}", json.dumps(fields))
    assert status == (400 if "error" in json.loads(body) else 200)


def test_the_limit_is_exact(server):
    body = b"{}".ljust(MAX_BODY_BYTES)
    assert server.send("POST", "/api/predict", body)[0] == 200
    assert "16 MiB" in server.refusal(413, "POST", "/api/predict", body + b" ")
    assert server.ask("info")["limits"]["body_bytes"] == MAX_BODY_BYTES


@pytest.mark.parametrize("chunked", [False, True])
def test_a_large_body_is_refused_before_it_ends(server, chunked):
    with server.connect() as connection:
        connection.putrequest("POST", "/api/detect")
        if chunked:
            connection.putheader("Transfer-Encoding", "chunked")
            connection.endheaders(b"100000\r\n%s\r\n" % bytes(1 << 20) * 17)
        else:
            connection.putheader("Content-Length", 10**12)
            connection.endheaders()
        assert connection.getresponse().status == 413


def test_hosts_and_origins(server):
    for host in ("localhost", "LOCALHOST:80", "[::1]:8000", "words.example:443"):
        assert server.send("GET", "/api/info", Host=host)[0] == 200
    for host in ("other.example", "localhost.other.example", "localhost:1@other.example", ""):
        for path in ("/", "/api/info"):
            assert "--allow-host" in server.refusal(400, "GET", path, Host=host)
    for origin in (server.url[:-1], "https://words.example"):
        assert server.send("POST", "/api/info", "{}", Origin=origin)[0] == 200
    for origin in ("https://other.example", "null"):
        assert "other sites" in server.refusal(403, "POST", "/api/info", "{}", Origin=origin)


def test_listening_everywhere_allows_addresses_but_not_names():
    everywhere, usual = Guard(None, ["0.0.0.0"]), Guard(None, [])
    assert everywhere.judge(b"192.0.2.7:8000", b"http://192.0.2.7:8000") is None
    assert everywhere.judge(b"192.0.2.7:8000", b"http://192.0.2.8")[0] == 403
    assert everywhere.judge(b"other.example", None)[0] == 400
    assert usual.judge(b"192.0.2.7:8000", None)[0] == 400


def test_the_page_may_load_nothing_from_outside(server):
    status, headers, body = server.send("GET", "/")
    assert (status, headers["content-type"]) == (200, "text/html; charset=utf-8")
    assert b"<title>ngramfast</title>" in body
    rules = dict(rule.split(" ", 1) for rule in headers["content-security-policy"].split("; "))
    assert rules["default-src"] == "'none'"
    assert set(rules.values()) == {"'none'", "'self'", "'script'"}


def test_a_heavy_request_does_not_hold_up_light_ones(monkeypatch):
    begun, answered, spans = threading.Event(), threading.Event(), nf.Detector.spans

    def held(detector, text):
        begun.set()
        assert answered.wait(10)
        return spans(detector, text)

    monkeypatch.setattr(nf.Detector, "spans", held)
    with embedded(create_app()) as server, ThreadPoolExecutor(1) as pool:
        heavy = pool.submit(server.ask, "detect", text=(ENGLISH + FRENCH) * 100)
        assert begun.wait(10)
        assert server.ask("predict", text="thanks for the")["predictions"]
        answered.set()
        assert heavy.result()["spans"]


def test_own_models_and_a_stalled_client(tea_model, write, tmp_path):
    (tmp_path / "languages").mkdir()
    for name, text in {"en": ENGLISH, "fr": FRENCH, "de": "Guten Morgen"}.items():
        write(f"languages/{name}.txt", text)
    nf.Detector.train(tmp_path / "languages").save(tmp_path / "own.ngf")
    options = ["-m", tea_model, "--detector", tmp_path / "own.ngf", "--languages", "en,fr"]
    with socket.socket() as stalled, serving(*options) as server:
        stalled.connect(("127.0.0.1", server.port))
        stalled.sendall(b"POST /api/guess HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n")
        info = server.ask("info")
        assert (info["model"]["scores"], info["languages"]) == ("counts", ["en", "fr"])
        assert server.ask("predict", text="the tea", k=1) == {
            "predictions": [{"word": "cools", "score": 2, "order": 3}]
        }


def test_the_app_can_be_mounted_in_another():
    with embedded(Starlette(routes=[Mount("/words", create_app())])) as server:
        assert server.send("GET", "/words/main.js")[0] == 200
        assert b'"much"' in server.send("GET", "/words/api/predict?text=thank+you+very")[2]


def test_mistakes_get_one_line(server, refusal):
    assert f"port {server.port} is already in use" in refusal("serve", "--port", server.port)
    assert "65535" in refusal("serve", "--port", 65536, status=2)
    assert "missing: no such file" in refusal("serve", "-m", "missing")
    assert "missing: no such file" in refusal("serve", "--detector", "missing")
    assert "check --host" in refusal("serve", "--host", "a..b")
    assert "is not a host" in refusal("serve", "--allow-host", "http://words.example/")


def test_a_missing_extra_names_the_remedy():
    code = "import sys, ngramfast.cli as c; sys.modules['uvicorn'] = None; sys.exit(c.main())"
    done = subprocess.run([sys.executable, "-c", code, "serve"], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert 'pip install ".[web]"' in done.stderr


def test_a_body_of_countless_values_is_refused_unread(server):
    body = json.dumps({"text": [[]] * 200_000})
    assert "a few fields" in server.refusal(400, "POST", "/api/predict", body)
    assert server.ask("predict", text='a, ["b"] \\' * 200_000, k=1)["predictions"]
