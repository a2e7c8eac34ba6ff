"""The browser app and its JSON API, which need the `web` extra. See docs/app.md."""

from ngramfast._extras import missing_extra

try:
    from ngramfast.web.app import create_app
    from ngramfast.web.server import serve
except ModuleNotFoundError as _error:
    raise missing_extra("the app", "web", _error) from None

__all__ = ["create_app", "serve"]
