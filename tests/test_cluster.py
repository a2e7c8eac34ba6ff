"""Training on a Dask cluster of separate processes gives the file that one machine would."""

import contextlib
import gzip
import os
import signal
import subprocess
import sys
from concurrent.futures import Future

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngramfast as nf

from .conftest import file_of, module
from .strategies import corpora, model_options, zipf_lines

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@contextlib.contextmanager
def local_cluster():
    distributed = module("distributed")
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=2, **options) as it, distributed.Client(it) as client:
        yield client


@pytest.fixture(scope="module")
def client():
    with local_cluster() as client:
        yield client


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder, text = tmp_path_factory.mktemp("cluster"), "\n".join(zipf_lines(3000, 30_000))
    (folder / "a.txt").write_text(text.replace("w7 ", "w7\n\n"))
    (folder / "b.gz").write_bytes(gzip.compress(text[:50_000].upper().encode()))
    (folder / "c.txt").write_text("Only here.", "utf-16")
    (folder / "empty.txt").touch()
    return sorted(folder.iterdir())


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"smoothing": "kneser-ney", "tokenizer": "whitespace", "min_count": 20, "order": 5},
        {"smoothing": "kneser-ney", "prune": 0, "tokenizer": "chars", "paragraphs": True},
    ],
)
def test_the_model_is_that_of_one_machine(client, corpus, settings):
    with pytest.warns(UserWarning, match="empty.txt: the file is empty"):
        model = nf.WordModel.train(corpus, **settings, client=client)
    assert file_of(model) == file_of(nf.WordModel.train(corpus, **settings))


@pytest.mark.skipif(os.name != "posix", reason="kills with a signal")
@pytest.mark.parametrize("step", ["count", "split", "add"])
def test_a_worker_killed_midway_changes_nothing(corpus, tmp_path, step):
    mark = str(tmp_path / "killed")

    class Killer(module("distributed").WorkerPlugin):
        """Kills the first worker that starts its second task of this step."""

        name, started = "killer", 0

        def transition(self, key, start, finish, **_):
            self.started += finish == "executing" and str(key).startswith(step)
            if self.started == 2 and not os.path.exists(mark):  # noqa: PTH110
                os.close(os.open(mark, os.O_CREAT))
                os.kill(os.getpid(), signal.SIGKILL)

    with local_cluster() as client:
        client.register_plugin(Killer())
        model = nf.WordModel.train(corpus, smoothing="kneser-ney", client=client)
    assert (tmp_path / "killed").exists()
    assert file_of(model) == file_of(nf.WordModel.train(corpus, smoothing="kneser-ney"))


def test_the_command_line(client, corpus, cli, refusal, write, tmp_path):
    scheduler = ["--scheduler", client.scheduler.address, "-o", "model"]
    cli("train", write("here.txt", corpus[0].read_text()).name, *scheduler)
    assert (tmp_path / "model").read_bytes() == file_of(nf.WordModel.train(corpus[0]))
    write("bad.txt", b"tea\n" * 100_000 + b"\xff")
    assert "bad.txt:100001: bytes that are not valid" in refusal("train", "bad.txt", *scheduler)
    assert "cannot read a pipe" in refusal("train", "-", *scheduler)
    assert "is empty" in refusal("train", corpus[-1], *scheduler)


def test_a_missing_extra_is_named():
    code = "import sys, ngramfast.cli as c; sys.modules['distributed'] = None; sys.exit(c.main())"
    arguments = ["train", __file__, "-o", os.devnull, "--scheduler", "unused"]
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert done.returncode == 1
    assert 'pip install ".[dask]"' in done.stderr


def test_batches_over_a_collection(client):
    texts, model = ["Good morning to you all", None, "Bonjour à tous"] * 5, nf.WordModel.english()
    bag = module("dask.bag").from_sequence(texts, npartitions=3)
    assert bag.map_partitions(nf.Detector().detect_many).compute() == ["en", None, "fr"] * 5
    assert bag.map_partitions(model.score_many).compute() == model.score_many(texts)


@given(corpora, model_options, st.sampled_from([1, 7, 50]), st.integers(1, 9), st.booleans())
def test_any_shares_and_ranges(write, monkeypatch, corpus, settings, size, ranges, marked):
    """The steps of a cluster, taken here in turn."""

    class Counting:
        def __init__(self, _, plan, paths):
            counted = [plan.count(share)[0] for share in plan.shares(paths, size)]
            self.plan, self.shares = plan, [share for share in counted if share is not None]

        def run(self):
            words = self.plan.words(self.shares, True)
            split = [self.plan.split(share, words, ranges) for share in self.shares]
            return words, (self.plan.add(runs, words) for runs in join(split))

        def cancel(self):
            pass

    module("distributed")
    from ngramfast._cluster import join

    monkeypatch.setattr("ngramfast._cluster.Counting", Counting)
    # Spans that begin like a compressed file or with a mark are still text.
    tricky = "\n\ufeffé\n\n\\data\\\nngram 1=1\n\nP*M\x18"
    texts = ["\ufeff" * marked + "x" * 4100 + "\n" + text + tricky for text in corpus]
    paths = [write(f"{at}.txt", text) for at, text in enumerate(texts)]
    settings["encoding"] = "latin-1" if marked else "utf-8"
    model = nf.WordModel.train(paths, **settings, client="here")
    assert file_of(model) == file_of(nf.WordModel.train(paths, **settings))


class Eager:
    """A client that does each task at once, after calling `before`."""

    def __init__(self, threads, before=lambda: None):
        module("distributed")
        self.threads, self.before, self.tasks = threads, before, 0

    def nthreads(self):
        return {"worker": self.threads}

    def submit(self, function, *arguments, pure):
        def value(it):
            if isinstance(it, list):
                return list(map(value, it))
            return it.result() if isinstance(it, Future) else it

        self.tasks += 1
        self.before()
        future = Future()
        future.set_result(function(*map(value, arguments)))
        return future

    def cancel(self, futures):
        raise OSError("the scheduler has gone")


@pytest.mark.parametrize(
    ("threads", "fan", "shares"), [(30, 2, 120), (25, 3, 100), (1000, 16, 128)]
)
def test_the_exchange_takes_far_fewer_tasks_than_pairs(corpus, monkeypatch, threads, fan, shares):
    client = Eager(threads)
    monkeypatch.setattr("ngramfast._cluster.SHARE_BYTES", range(1, 1 << 30))
    monkeypatch.setattr("ngramfast._cluster.FAN", fan)
    model = nf.WordModel.train(corpus, client=client)
    assert file_of(model) == file_of(nf.WordModel.train(corpus))
    assert client.tasks < shares**2 / 3


@pytest.mark.parametrize("lines", [10, 100_000])
def test_a_file_that_workers_see_otherwise_is_refused(write, lines):
    path = write("text.txt", "tea cools\n" * lines)
    with pytest.raises(ValueError, match="another size"):
        nf.WordModel.train(path, client=Eager(1, lambda: os.truncate(path, 50)))


def test_a_dropped_job_is_explained():
    module("distributed")
    from ngramfast._cluster import result

    future = Future()
    future.cancel()
    with pytest.raises(OSError, match="the cluster dropped the job"):
        result(future)
