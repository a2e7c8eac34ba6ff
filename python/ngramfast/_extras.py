"""The features that need packages beyond the base install."""


def missing_extra(feature: str, extra: str, error: ModuleNotFoundError) -> ModuleNotFoundError:
    """The error to raise in place of `error`, which importing a package of `extra` gave."""
    return ModuleNotFoundError(
        f"{feature} needs {error.name}, from the extra ngramfast[{extra}]; "
        f'in a clone of ngramfast, run: pip install ".[{extra}]"',
        name=error.name,
    )
