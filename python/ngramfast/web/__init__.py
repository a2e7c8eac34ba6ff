"""The browser app and its JSON API, which need the `web` extra. See docs/app.md."""

try:
    from ngramfast.web.app import create_app
    from ngramfast.web.server import serve
except ModuleNotFoundError as _error:
    raise ModuleNotFoundError(
        f"the app needs {_error.name}, from the extra ngramfast[web]; "
        'in a clone of ngramfast, run: pip install ".[web]"',
        name=_error.name,
    ) from None

__all__ = ["create_app", "serve"]
