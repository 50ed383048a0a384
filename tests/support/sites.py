"""Stand-ins for the web on loopback, and a real Chromium that can reach nothing else.

The chat pages have the structure that open-source extensions for each provider describe. They are not copies of them.
"""

import contextlib
import html
import json
import shlex
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from websockets.sync.client import connect

from tests.support.parts import QUIET_CHROMIUM, eventually, program

SNIPPET = "def most_common(words):\n    counts = Counter(words)\n\n    return counts.most_common(3)"
CHAT_LAYOUTS = {"chatgpt.com": "chatgpt", "claude.ai": "claude", "gemini.google.com": "gemini"}

SIGN_IN_FORM = """<form method="post" action="{action}"><input name="password" type="password"><input id="shown">
<p id="recovery">recovery words for this account</p><button>Continue</button></form>"""

ARTICLE = f"""<h1>An article</h1><pre id="code">{html.escape(SNIPPET)}</pre><p id="key">sk-0123456789abcdef</p>
<input id="phrase" value="a pass phrase made visible"><a id="link" href="{{link}}">A link</a>
<button id="write-text" onclick="navigator.clipboard.writeText(code.textContent)">Copy</button>
<button id="write" onclick="navigator.clipboard.write(
  [new ClipboardItem({{{{'text/plain': code.textContent}}}})])">Copy</button>
<button id="own-text" onclick="document.addEventListener('copy', event => {{{{
  event.clipboardData.setData('text/plain', code.textContent); event.preventDefault();
}}}}, {{{{once: true}}}}); document.execCommand('copy')">Copy</button>
<button id="hidden-field" onclick="const field = document.body.appendChild(document.createElement('textarea'));
  field.value = code.textContent; field.select(); document.execCommand('copy'); field.remove()">Copy</button>"""


class Sites(ThreadingHTTPServer):
    """Answers for every host. `code` is what the chats reply with."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Site)
        self.code = SNIPPET
        self.tls = _self_signed(folder)
        self.browser = folder / "stand-in browser"
        switches = [
            *QUIET_CHROMIUM,
            # This applies to addresses as it does to names, and to a proxy's too.
            f"--host-resolver-rules=MAP *:443 127.0.0.1:{self.server_port}, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--ignore-certificate-errors",
            "--remote-debugging-port=0",
            "--disable-gpu",
        ]
        # A proxy on 127.0.0.1 would be a way out, so the environment's gives way to one that a test has set up.
        self.browser.write_text(
            "#!/bin/sh\n"
            "unset http_proxy https_proxy all_proxy auto_proxy HTTP_PROXY HTTPS_PROXY ALL_PROXY no_proxy NO_PROXY\n"
            'if [ -n "$STAND_IN_PROXY" ]; then export all_proxy="$STAND_IN_PROXY"\n'
            'else set -- --no-proxy-server "$@"; fi\n'
            f'exec {shlex.join([program("chromium"), *switches])} "$@"\n'
        )
        self.browser.chmod(0o755)

    def finish_request(self, request, client_address):
        with contextlib.suppress(OSError), self.tls.wrap_socket(request, server_side=True) as secured:
            super().finish_request(secured, client_address)

    def page(self, host, path, query):
        """A page's body, or a pair of a status and where it leads."""
        if path in ("/url", "/out"):
            return 302, query["to"]
        if path == "/login" and host in CHAT_LAYOUTS:
            oauth = urlencode({"client_id": "chat", "redirect_uri": f"https://{host}/", "state": "secret-state"})
            return 302, f"https://id.provider.example/start?{oauth}"
        if host == "id.provider.example":
            return SIGN_IN_FORM.format(action="https://employer.example/step/secret-ticket")
        if host == "employer.example" and path.startswith("/step"):
            return SIGN_IN_FORM.format(action="/out?to=https://chatgpt.com/")
        if host in CHAT_LAYOUTS:
            settings = json.dumps({"layout": query.get("layout", CHAT_LAYOUTS[host]), "code": self.code})
            script = Path(__file__).with_name("stand_in_chat.js").read_text()
            return f'<body><script type="application/json" id="settings">{settings}</script><script>{script}</script>'
        return ARTICLE.format(link=html.escape(query.get("link", "/next")))


class _Site(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        address = urlsplit(self.path)
        page = self.server.page(self.headers["Host"], address.path, dict(parse_qsl(address.query)))
        body = b"" if isinstance(page, tuple) else f"<!doctype html><title>A private title</title>{page}".encode()
        self.send_response(200 if body else page[0])
        self.send_header(*(("Content-Type", "text/html; charset=utf-8") if body else ("Location", page[1])))
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass


def _self_signed(folder):
    key, name, now = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=x"), datetime.now(UTC)
    day = timedelta(days=1)
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    pem = serialization.Encoding.PEM
    (folder / "sites.pem").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        + certificate.sign(key, hashes.SHA256()).public_bytes(pem)
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "sites.pem")
    return context


@contextlib.contextmanager
def stand_in_sites(folder):
    """Set WORKPRINT_BROWSER to the `browser` of what this gives."""
    with Sites(folder) as running:
        threading.Thread(target=running.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield running
        finally:
            running.shutdown()


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    with stand_in_sites(tmp_path_factory.mktemp("sites")) as running:
        yield running


class Surfer:
    """A person at the managed browser of the session that is kept in `folder`."""

    def __init__(self, playwright, folder):
        port_file = folder / "browser/profile/DevToolsActivePort"
        port, path = eventually(lambda: port_file.exists() and port_file.read_text().split())
        self.devtools_url = f"ws://127.0.0.1:{port}{path}"
        self.browser = playwright.chromium.connect_over_cdp(self.devtools_url)
        self.context = self.browser.contexts[0]
        self.context.set_default_timeout(60_000)
        self.page = self.context.new_page()

    def signs_in(self):
        """To ChatGPT, through an identity provider and an employer's own page."""
        self.page.goto("https://chatgpt.com/login")
        for following in ("https://employer.example/**", "https://chatgpt.com/"):
            self.page.fill("[type=password]", "secret password")
            self.copies("#recovery")
            self.page.click("button")
            self.page.wait_for_url(following)

    def asks(self, prompt, by_button=False):
        """Returns once the answer is whole."""
        self.sends(prompt, by_button)
        self.page.wait_for_selector("body:not([data-answering])", state="attached")

    def sends(self, prompt, by_button=False):
        self.page.click("[contenteditable]")
        self.page.keyboard.insert_text(prompt)
        self.page.click("#send") if by_button else self.page.keyboard.press("Enter")
        self.page.wait_for_function("!document.querySelector('[contenteditable]').textContent")

    def copies(self, selector):
        self.page.locator(selector).last.select_text()
        self.page.keyboard.press("Control+c")

    def stops_worker(self):
        devtools = self.context.new_cdp_session(self.page)
        devtools.send("ServiceWorker.enable")
        devtools.send("ServiceWorker.stopAllWorkers")
        devtools.detach()

    @contextlib.contextmanager
    def worker_stopped_at_random(self, choose, longest_pause):
        """From a thread of its own, so in the middle of whatever the person does. Gives a list of the stops."""
        done, stops = threading.Event(), []

        def call(method, session=None, **parameters):
            devtools.send(json.dumps({"id": 1, "method": method, "params": parameters} | (session or {})))
            return next(answer for answer in map(json.loads, devtools) if "id" in answer)["result"]

        def keep_stopping():
            while not done.wait(choose.uniform(0, longest_pause)):
                stops.append(call("ServiceWorker.stopAllWorkers", session))

        with connect(self.devtools_url, proxy=None, max_queue=None) as devtools, ThreadPoolExecutor() as pool:
            tab = call("Target.createTarget", url="about:blank", background=True)
            session = call("Target.attachToTarget", **tab, flatten=True)
            call("ServiceWorker.enable", session)
            stopping = pool.submit(keep_stopping)
            try:
                yield stops
            finally:
                done.set()
            stopping.result()
