"""Training under a memory limit, beside `lmplz` under the same.

    python -m benches.scale [--no-peer]

`benches.phrases` makes the 1 GB corpus from the 100 MB one.
"""

import argparse
import shutil
import tempfile
import threading
from pathlib import Path

import ngramfast as nf
from benches.harness import NGRAMFAST, Report, Run, agree, clear, corpus, run
from benches.kenlm_programs import arpa_sizes, lmplz
from benches.phrases import shuffled


def train(text: Path, memory: str, output: Path, *options: str) -> tuple[Run, float]:
    """The run, and the most disk space in GB that it took, its output included."""
    clear(output)
    free, done = [shutil.disk_usage(output.parent).free], threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            free.append(shutil.disk_usage(output.parent).free)

    threading.Thread(target=watch).start()
    limit = ["--memory", memory, "--temp-dir", str(output.parent)]
    result = run(
        [NGRAMFAST, "train", text, "--tokenizer", "whitespace", *limit, *options, "-o", output]
    )
    done.set()
    return result, max(free[0] - min(free), output.stat().st_size) / 1e9


def beside_lmplz(
    report: Report, name: str, text: Path, memory: str, mib: int, folder: Path
) -> None:
    arpa = folder / "model.arpa"
    ours, _ = train(text, memory, arpa, "--smoothing", "kneser-ney", "--prune", "0")
    sizes = arpa_sizes(arpa)
    theirs = lmplz(text, 4, False, arpa, memory)
    agree("numbers of n-grams", sizes, arpa_sizes(arpa))
    arpa.unlink()
    report.faster(f"{name} to ARPA in {memory}", ours.seconds, "`lmplz`", theirs.seconds, 3)
    report.within(
        "Its peak memory", ours.peak_mib, "the limit", mib, 1.2 if mib < 1000 else 1, "MiB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-peer", action="store_true", help="leave out the slow runs of lmplz")
    args, report, rows = parser.parse_args(), Report(), []
    with tempfile.TemporaryDirectory() as temporary:
        folder, small = Path(temporary), corpus("large.train.tok")
        large, model = folder / "large.txt", folder / "model.ngf"
        with large.open("wb") as file:
            file.writelines(shuffled(small.read_bytes(), 10**9))
        seconds_a_word = {}
        for name, text in (("100 MB", small), ("1 GB", large)):
            for smoothing, prune in (
                ("backoff", "0,0,1"),
                ("kneser-ney", "0,0,1"),
                ("kneser-ney", "0"),
            ):
                for memory in ("16G", "2G", "300M")[text == small :]:
                    done, disk = train(
                        text, memory, model, "--smoothing", smoothing, "--prune", prune
                    )
                    trained = nf.WordModel.load(model)
                    seconds_a_word[name, smoothing, prune, memory] = done.seconds / trained.tokens
                    rows.append(
                        f"| {trained.tokens / 1e6:.0f} M | {smoothing} | {prune} | {memory} "
                        f"| {done.seconds:.1f} s | {done.peak_mib:,.0f} MiB | {disk:.1f} GB "
                        f"| {sum(trained.sizes) / 1e6:.0f} M "
                        f"| {model.stat().st_size / 1e9:.2f} GB |"
                    )
                    del trained
                if text == large:
                    own, base = (
                        seconds_a_word[it, smoothing, prune, "2G"] for it in (name, "100 MB")
                    )
                    job = f"A word of 1 GB in 2G, {smoothing}, pruning {prune}"
                    report.within(job, own, "of 100 MB", base, 1.5)
        model.unlink()
        if not args.no_peer:
            beside_lmplz(report, "100 MB", small, "300M", 300, folder)
            beside_lmplz(report, "1 GB", large, "2G", 2048, folder)
    print("\n| Words | Smoothing | Pruning | Limit | Time | Memory | Disk | N-grams | File |")
    print("|---" * 9 + "|", *rows, sep="\n")
    report.exit()


if __name__ == "__main__":
    main()
