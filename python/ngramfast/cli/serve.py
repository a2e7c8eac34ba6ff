"""Run the browser app and its JSON API, until Ctrl-C.

The app suggests words and names the language as you type, and has the two-language
guesser. It needs the `web` extra.

examples:
  ngramfast serve --open
  ngramfast serve -m english.ngf --port 8080
"""

import threading
import webbrowser
from argparse import ArgumentTypeError, Namespace

from ngramfast import Detector
from ngramfast.cli.options import Parser, count, word_model
from ngramfast.cli.output import note


def configure(parser: Parser) -> None:
    add = parser.add_argument
    parser.add_word_model()
    add("--detector", metavar="MODEL", help="a detector (default: the bundled one)")
    parser.add_names("--languages", "CODES", "detect only these, as in en,fr")
    add(
        "--host",
        default="127.0.0.1",
        help="the address to listen on; 0.0.0.0 lets other machines in (default: 127.0.0.1)",
    )
    add("--port", type=port, default=8000, help="0 takes any free one (default: 8000)")
    parser.add_names("--allow-host", "NAME", "another name by which browsers reach the server")
    add("--open", action="store_true", help="open the app in your browser")


def port(value: str) -> int:
    if count(value) > 65535:
        raise ArgumentTypeError(f"expected a port from 0 to 65535, not {value}")
    return int(value)


def run(args: Namespace) -> None:
    from ngramfast.web import create_app, serve
    from ngramfast.web.guard import LOOPBACK

    def ready(url: str) -> None:
        note(f"serving at {url} (Ctrl-C stops)")
        if args.host not in LOOPBACK:
            note(f"anyone who can reach {args.host} may use it; there is no password")
        if args.open:
            # A browser that runs in the terminal would keep the server waiting.
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    detector = (
        Detector.load(args.detector, args.languages) if args.detector else Detector(args.languages)
    )
    app = create_app(
        word_model(args), detector, allowed_hosts=[args.host, *(args.allow_host or [])]
    )
    serve(app, args.host, args.port, ready=ready)
