"""The machine's registry, proxy and certificate settings, for the steps that download."""


def conda_settings() -> tuple[list[str], dict[str, str]]:
    return [], {}
