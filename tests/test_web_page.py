"""The page, in the system's Chromium."""

import importlib.util
import re
import shutil

import pytest

import ngramfast as nf
from ngramfast.web import create_app

from .conftest import ROOT, needs
from .servers import embedded

MARKUP = "<img/src=x/onerror=alert(1)>"
# Keeps back the answer to the next question that mentions "slow", as if it could not be aborted.
DELAY = """
const realFetch = fetch;
window.held = [];
window.fetch = async (url, {signal, ...options}) => {
  const answer = await (await realFetch(url, options)).json();
  if (options.body.includes("slow")) await new Promise((resume) => held.push(resume));
  return {ok: true, json: async () => answer};
};
"""
RELEASE = """async (count) => {
  const pause = () => new Promise((resume) => setTimeout(resume, 20));
  for (let tries = 0; held.length < count; tries++) {
    if (tries > 250) throw new Error("no answer was held back");
    await pause();
  }
  held.splice(0).forEach((resume) => resume());
  await pause();
}"""


def expect(locator):
    from playwright.sync_api import expect

    return expect(locator)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    needs(program and importlib.util.find_spec("playwright"), "Chromium and Playwright")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as it:
        yield it


@pytest.fixture(scope="module")
def url():
    with embedded(create_app()) as server:
        yield server.url


@pytest.fixture
def page(browser):
    """A page on which no script may fail and nothing may break the security policy."""
    problems = []
    with browser.new_page() as page:
        page.set_default_timeout(10_000)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda it: "Policy" in it.text and problems.append(it.text))
        yield page
    assert not problems


def suggests(page, text, prefix="", k=8):
    """Wait until the page offers what the bundled model does, and return those words."""
    words = [it.word for it in nf.predict(text, k, prefix)]
    expect(page.locator("#suggestions button")).to_have_text(words)
    return words


def test_typing_clicking_and_completing(page, url):
    page.goto(url)
    box = page.locator("#text")
    assert len(suggests(page, "", k=50)) == 50
    page.get_by_role("button", name="the", exact=True).click()
    expect(box).to_have_value("The ")
    box.fill("Thank you very ")
    words = suggests(page, "Thank you very ")
    expect(page.locator("#candidates tbody th")).to_have_text(words)
    expect(page.locator("#answered")).to_have_text("A 4-gram answered, after “thank you very”.")
    first, second = (bar.bounding_box() for bar in page.locator("#candidates .bar").all()[:2])
    assert first["width"] > second["width"] > 0
    page.keyboard.type("mu")
    page.keyboard.press("Tab")
    expect(box).to_have_value("Thank you very much ")
    words = suggests(page, "Thank you very much ")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Tab")
    expect(box).to_have_value(f"Thank you very much {words[1]} ")
    page.keyboard.press("Control+z")
    expect(box).to_have_value("Thank you very much ")


def test_completing_in_the_middle(page, url):
    page.goto(url)
    page.fill("#text", "🚲 Thank you very mu indeed")
    for _ in " indeed":
        page.keyboard.press("ArrowLeft")
    page.keyboard.press("Tab")
    expect(page.locator("#text")).to_have_value("🚲 Thank you very much indeed")


def test_the_keyboard_is_never_trapped(page, url):
    page.goto(url)
    box, first = page.locator("#text"), page.locator("#suggestions button").first
    box.fill("Thank you very ")
    suggests(page, "Thank you very ")
    for keys in (["Escape", "Tab"], ["Shift+Tab", "Tab"]):
        for key in keys:
            page.keyboard.press(key)
        expect(first).to_be_focused()
    page.keyboard.press("Enter")
    expect(box).to_have_value("Thank you very much ")
    expect(box).to_be_focused()
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#verdict")).to_be_visible()


def test_spans_are_cut_at_code_points(page, url):
    text = "🚲🚲🚲 Hello, how are you today? Je vais très bien, merci."
    page.goto(url)
    page.fill("#text", text)
    spans = page.locator("#spans span")
    expect(spans).to_have_count(2)
    assert spans.all_text_contents() == [text[a:b] for a, b, _ in nf.Detector().spans(text)]
    assert len({it.evaluate("it => getComputedStyle(it).background") for it in spans.all()}) == 2
    page.evaluate("""() => {
      const box = document.getElementById("text");
      box.value = "Wo ist der Bahnhof, bitte? \\ud83d";
      box.dispatchEvent(new Event("input"));
    }""")
    expect(page.locator("#language")).to_have_text("German")
    expect(page.locator("#confidence")).to_have_text(re.compile(r"de · >?\d+\.\d% confident"))
    expect(page.locator("#mixture")).to_be_hidden()


def test_a_slow_answer_never_replaces_a_newer_one(page, url):
    page.add_init_script(DELAY)
    page.goto(url)
    suggests(page, "", k=50)
    page.fill("#text", "This train is very slow ")
    page.keyboard.press("Tab")
    page.fill("#text", "Où est la gare ? ")
    expect(page.locator("#language")).to_have_text("French")
    words = suggests(page, "Où est la gare ? ")
    page.evaluate(RELEASE, 2)
    assert page.locator("#suggestions button").all_text_contents() == words
    assert page.text_content("#language") == "French"
    assert page.input_value("#text") == "Où est la gare ? "
    # Tab waits for the answer to the text as it stands.
    page.fill("#text", "It is slow, thank you very ")
    page.keyboard.press("Tab")
    page.evaluate(RELEASE, 2)
    expect(page.locator("#text")).to_have_value("It is slow, thank you very much ")


@pytest.mark.parametrize(
    ("kind", "tokenizer", "typed", "result", "score"),
    [
        ("backoff", "whitespace", "a <", f"a {MARKUP} ", "Count"),
        ("backoff", "chars", "a <im", "a <img", "Count"),
        ("kneser-ney", "words", "a im", "a img ", "Probability"),
        ("arpa", "whitespace", "a ", f"a {MARKUP} ", "Probability"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*discount")
def test_every_kind_of_model(page, tmp_path, kind, tokenizer, typed, result, score):
    smoothing = "backoff" if kind == "backoff" else "kneser-ney"
    model = nf.WordModel.train_texts([f"a {MARKUP}"] * 3, smoothing=smoothing, tokenizer=tokenizer)
    if kind == "arpa":
        model.save(tmp_path / "model.arpa")
        model = nf.WordModel.load(tmp_path / "model.arpa")
    with embedded(create_app(model)) as server:
        page.goto(server.url)
        expect(page.locator("#score-name")).to_have_text(score)
        page.fill("#text", typed)
        page.keyboard.press("Tab")
        expect(page.locator("#text")).to_have_value(result)
        expect(page.locator("#answered")).to_contain_text("-gram answered")
        assert page.locator("main img").count() == 0
    page.keyboard.type("x")
    expect(page.locator("#predict-error")).to_contain_text("does not answer")


def test_the_guessers_samples(page, url):
    page.goto(f"{url}#guess")
    verdict = page.locator("#verdict")
    expect(verdict).to_have_text("Guess LANGUAGE1")
    for language in ("French", "German", "Spanish"):
        page.get_by_label("Sample for language 2").select_option(language)
        page.get_by_label("Sample test text").select_option(f"A sentence in {language}")
        expect(page.locator("#outcome")).to_have_attribute("aria-busy", "false")
        assert verdict.text_content() == "Guess LANGUAGE2"
    page.get_by_label("Sample test text").select_option("English that needs smoothing")
    expect(verdict).to_have_text("UNDECIDED")
    page.get_by_label("Add-one").check()
    expect(verdict).to_have_text("Guess LANGUAGE1")


def test_the_guessers_evidence(page, url, write):
    page.goto(f"{url}#guess")
    page.fill("#text1", "𝄞 abab")
    page.get_by_label("Open a file for language 2").set_input_files(
        write("wide.txt", "𝄞 abe\u0301b".encode("utf-16"))
    )
    page.fill("#test", "𝄞 abe\u0301b  \n\n")
    expect(page.locator("#evidence1 mark")).to_have_text(["béb"])
    expect(page.locator("#verdict")).to_have_text("Guess LANGUAGE2")
    expect(page.locator("#evidence2 mark")).to_have_count(0)
    cells = [page.locator(f"#evidence1 td[title='{it}']") for it in ("ab: 2", "ba: 1", "aa: 0")]
    assert len({it.evaluate("it => getComputedStyle(it).background") for it in cells}) == 3
    page.fill("#test", MARKUP)
    expect(page.locator("#evidence1 .passage")).to_contain_text(MARKUP)
    assert page.locator("main img").count() == 0
    page.get_by_label("Open a file to test").set_input_files(write("old.txt", b"caf\xe9"))
    expect(page.locator("#guess-error")).to_contain_text("old.txt: this is not UTF-8")
    page.fill("#test", "")
    expect(page.locator("#evidence1")).to_be_hidden()


def test_a_pasted_book_counts_in_full(page, url):
    page.goto(f"{url}#guess")
    box = page.locator("#text1")
    box.fill("ab")
    box.evaluate("""(box) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", "the tea\\n".repeat(500000));
      box.dispatchEvent(new ClipboardEvent("paste", {clipboardData}));
    }""")
    expect(page.locator("#evidence1")).to_contain_text("Table of 4,000,002 bigrams")
    expect(box).not_to_be_editable()
    page.get_by_role("button", name="Clear").click()
    page.keyboard.type("tea")
    expect(page.locator("#evidence1")).to_contain_text("Table of 4 bigrams")


def test_a_phone_in_light_and_dark(page, url):
    requests, colours = [], set()
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(url)
    page.fill("#text", (ROOT / "examples" / "french.txt").read_text("utf-8") + "m" * 200)
    expect(page.locator("#answered")).to_contain_text("no word that starts with")
    for view, scheme, last in (("Next word", "light", ".bar"), ("Two languages", "dark", ".heat")):
        page.get_by_role("link", name=view).click()
        page.emulate_media(color_scheme=scheme)
        expect(page.locator(last).last).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        colours.add(page.evaluate("getComputedStyle(document.body).color"))
    assert len(colours) == 2
    assert {request[: len(url)] for request in requests} == {url}
