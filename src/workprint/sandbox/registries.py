"""The machine's registry, proxy and certificate settings, for the steps that download.

Only the settings named here are passed on. Tokens and passwords that the same files hold are not.
"""

import configparser
import json
import os
import re
import ssl
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

from workprint.contract.errors import ServerFault

_PROXY_VARIABLES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")
_CERTIFICATE_VARIABLES = (
    *("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO"),
    *("PIP_CERT", "NODE_EXTRA_CA_CERTS", "npm_config_cafile", "CARGO_HTTP_CAINFO"),
)
_OTHER_VARIABLES = (
    *("UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL"),
    *("COREPACK_NPM_REGISTRY", "YARN_NPM_REGISTRY_SERVER", "CARGO_HTTP_PROXY"),
)
_GO_VARIABLES = ("GOPROXY", "GONOPROXY", "GOPRIVATE", "GOSUMDB", "GONOSUMDB", "GOINSECURE")
_PIP_OPTIONS = ("index-url", "extra-index-url", "find-links", "no-index", "trusted-host", "proxy", "cert", "timeout")
_NPM_OPTION = re.compile(r"(@[\w.-]+:)?registry|proxy|https-proxy|noproxy|cafile|strict-ssl")
_URL_CREDENTIALS = re.compile(r"(?<=://)[^/\s@]+@")

_CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"
_JAVA_CERTIFICATES = Path("/etc/ssl/certs/java/cacerts")


@dataclass(frozen=True)
class RegistrySettings:
    """What `setup` is given. Only `home_files` stay in the environment, so only they are seen by candidates."""

    variables: dict[str, str]
    # The machine's file or folder for each path inside the sandbox.
    readable: dict[str, Path]
    # By path in the home folder. Cargo and Maven find their downloads again only under the mirror's name.
    home_files: dict[str, str]


def setup_settings(scratch: Path, private: Path) -> RegistrySettings:
    """Writes the certificates into `scratch`. No folder that holds `private`, or lies in it, is shown."""
    cargo_home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    try:
        cargo = tomllib.loads(_read(cargo_home / "config.toml") or _read(cargo_home / "config"))
        variables = _cargo_variables(cargo) | _pip_variables() | _npm_variables() | _go_variables()
        home_files = {".cargo/config.toml": _cargo_sources(cargo), ".m2/settings.xml": _maven_mirrors()}
    except (tomllib.TOMLDecodeError, configparser.Error, ElementTree.ParseError) as error:
        # Not the parser's message, which may quote a line that holds a password.
        tool = {tomllib.TOMLDecodeError: "Cargo", ElementTree.ParseError: "Maven"}.get(type(error), "pip")
        raise ServerFault(
            f"This machine's {tool} settings cannot be read. Correct that file, then try again."
        ) from None
    names = (*_PROXY_VARIABLES, *map(str.upper, _PROXY_VARIABLES), *_CERTIFICATE_VARIABLES, *_OTHER_VARIABLES)
    variables |= {name: os.environ[name] for name in names if os.environ.get(name)}
    bundle = scratch / "certificates.pem"
    bundle.write_text(_certificates(variables))
    bundle.chmod(0o644)
    variables |= dict.fromkeys(_CERTIFICATE_VARIABLES, _CERTIFICATES)
    variables["JAVA_TOOL_OPTIONS"] = " ".join(_java_options(variables))
    shown = [Path("/etc/resolv.conf"), Path("/etc/hosts"), _JAVA_CERTIFICATES, *_local_indexes(variables, private)]
    return RegistrySettings(
        variables,
        {str(path): path for path in shown if path.exists()} | {_CERTIFICATES: bundle},
        {path: without_credentials(text) for path, text in home_files.items() if text},
    )


def conda_settings() -> tuple[list[str], dict[str, str]]:
    """The mirrors of conda-forge that conda's own settings name, and its proxy and certificates as variables."""
    import yaml  # type: ignore[import-untyped]

    config: dict[str, Any] = {}
    home = Path.home()
    paths = [Path("/etc/conda/.condarc"), Path("/etc/conda/condarc"), home / ".config/conda/.condarc"]
    paths += [home / ".conda/.condarc", home / ".condarc", home / ".mambarc", Path(os.environ.get("CONDARC", ""))]
    for path in paths:
        try:
            config |= yaml.safe_load(_read(path)) or {}
        except (yaml.YAMLError, ValueError, TypeError):
            raise ServerFault(f"{path} cannot be read as conda's settings. Correct it, then try again.") from None
    base = (config.get("custom_channels") or {}).get("conda-forge")
    base = base or os.environ.get("CONDA_CHANNEL_ALIAS") or config.get("channel_alias")
    mirrors = (config.get("mirrored_channels") or {}).get("conda-forge") or []
    if base and not mirrors:
        mirrors = [f"{base.rstrip('/')}/conda-forge"]
    proxies = config.get("proxy_servers") or {}
    variables = {f"{scheme}_proxy": proxies[scheme] for scheme in ("http", "https") if proxies.get(scheme)}
    if Path(certificates := str(os.environ.get("CONDA_SSL_VERIFY") or config.get("ssl_verify"))).is_file():
        variables["SSL_CERT_FILE"] = certificates
    return [f"{url.rstrip('/')}/" for url in mirrors], variables


def without_credentials(text: str) -> str:
    """Removes the user and password from each address."""
    return _URL_CREDENTIALS.sub("", text)


def _read(path: Path) -> str:
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""


def _user_config() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def _assignments(path: Path) -> Iterator[tuple[str, str]]:
    for line in _read(path).splitlines():
        name, _, value = line.partition("=")
        yield name.strip(), value.strip().strip("\"'")


def _pip_variables() -> dict[str, str]:
    config = configparser.RawConfigParser(strict=False)
    paths = [Path("/etc/xdg/pip/pip.conf"), Path("/etc/pip.conf"), Path.home() / ".pip/pip.conf"]
    for path in [*paths, _user_config() / "pip/pip.conf", Path(os.environ.get("PIP_CONFIG_FILE", ""))]:
        config.read_string(_read(path))
    sections = [config[name] for name in ("global", "install") if config.has_section(name)]
    options = {name.replace("_", "-"): value for section in sections for name, value in section.items()}
    variables = {}
    for option in _PIP_OPTIONS:
        name = f"PIP_{option.upper().replace('-', '_')}"
        if value := os.environ.get(name) or options.get(option):
            variables[name] = " ".join(value.split())
    return variables


def _npm_variables() -> dict[str, str]:
    prefix = "npm_config_"
    inherited = {name.lower(): value for name, value in os.environ.items() if name.lower().startswith(prefix)}
    paths = [Path("/etc/npmrc"), Path("/usr/etc/npmrc"), Path("/usr/local/etc/npmrc")]
    paths.append(Path(inherited.get(f"{prefix}userconfig") or Path.home() / ".npmrc"))
    options = {name: value for path in paths for name, value in _assignments(path)}
    options |= {name.removeprefix(prefix).replace("_", "-"): value for name, value in inherited.items()}
    return {
        prefix + (name if name.startswith("@") else name.replace("-", "_")): value
        for name, value in options.items()
        if _NPM_OPTION.fullmatch(name)
    }


def _go_variables() -> dict[str, str]:
    options = dict(_assignments(_user_config() / "go/env")) | dict(os.environ)
    return {name: options[name] for name in _GO_VARIABLES if options.get(name)}


def _cargo_variables(config: Mapping[str, Any]) -> dict[str, str]:
    http = config.get("http", {})
    return {f"CARGO_HTTP_{option.upper()}": http[option] for option in ("proxy", "cainfo") if option in http}


def _cargo_sources(config: Mapping[str, Any]) -> str:
    """As TOML, whose strings are written as JSON's are."""
    return "".join(
        f"{table}.{json.dumps(name)}.{option} = {json.dumps(value)}\n"
        for table in ("source", "registries")
        for name, options in config.get(table, {}).items()
        for option, value in options.items()
        if option in ("replace-with", "registry", "index")
    )


def _maven_mirrors() -> str:
    text = _read(Path.home() / ".m2/settings.xml")
    mirrors = ElementTree.fromstring(text).find("{*}mirrors") if text else None
    if mirrors is None:
        return ""
    for element in mirrors.iter():
        element.tag = element.tag.rpartition("}")[2]
    return f"<settings>{ElementTree.tostring(mirrors, encoding='unicode')}</settings>\n"


def _java_options(variables: Mapping[str, str]) -> Iterator[str]:
    """The JVM reads neither the proxy variables nor a file of PEM certificates."""
    if _JAVA_CERTIFICATES.exists():
        yield f"-Djavax.net.ssl.trustStore={_JAVA_CERTIFICATES}"
    lowered = {name.lower(): value for name, value in variables.items()}
    for scheme in ("http", "https"):
        if (proxy := urlsplit(lowered.get(f"{scheme}_proxy", ""))).hostname:
            yield f"-D{scheme}.proxyHost={proxy.hostname} -D{scheme}.proxyPort={proxy.port or 80}"
    if direct := lowered.get("no_proxy", "").replace(",", " ").split():
        yield "-Dhttp.nonProxyHosts=" + "|".join(f"*{host}" for host in direct)
    yield "-Daether.connector.http.useSystemProperties=true"


def _certificates(variables: Mapping[str, str]) -> str:
    """Every certificate that the machine, or any of its tools, trusts. conda-forge's programs know only public ones."""
    paths: list[str | None] = [_CERTIFICATES, "/etc/pki/tls/certs/ca-bundle.crt", ssl.get_default_verify_paths().cafile]
    paths += [variables.get(name) for name in _CERTIFICATE_VARIABLES]
    text = "\n".join(_read(Path(path)) for path in dict.fromkeys(paths) if path)
    # Certificates alone, since such a file may also hold a private key.
    found = re.findall(r"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----", text)
    return "".join(f"{certificate}\n" for certificate in dict.fromkeys(found))


def _local_indexes(variables: Mapping[str, str], private: Path) -> Iterator[Path]:
    """The folders on this machine that pip or Go is told to install from."""
    for name in ("PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS", "GOPROXY"):
        for address in re.split(r"[\s,|]+", variables.get(name, "")):
            if (path := Path(unquote(address.removeprefix("file://")))).is_absolute():
                # A pip index keeps its files beside its `simple` folder.
                folder = path.parent if path.name == "simple" else path
                real, hidden = folder.resolve(), private.resolve()
                holds_secrets = hidden.is_relative_to(real) or Path.home().is_relative_to(real)
                if not (holds_secrets or real.is_relative_to(hidden)):
                    yield folder
