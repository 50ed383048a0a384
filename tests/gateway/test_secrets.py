"""What stays out of the record, and what must not."""

import pytest

from workprint.gateway.clients.activity import AgentCommand
from workprint.gateway.commands import run_payload
from workprint.gateway.conversation import ChatMessage, ChatRequest, ToolCall, ToolResult
from workprint.gateway.secrets import SecretMasker

NONE_KNOWN = SecretMasker(ChatRequest([], False))
CODE = 'api_key = os.environ["API_KEY"]\nid = Column(primary_key=True)\nhost = "localhost"\n'


def test_a_run_keeps_its_ending_and_no_secret():
    printed = "x" * 100_000 + " Authorization: Bearer abcdef123456\n1 failed"
    payload = run_payload(AgentCommand("1", "API_KEY=abcdef python main.py", 1, printed), NONE_KNOWN)
    assert payload.command == "API_KEY=[secret] python main.py"
    assert len(payload.output) == 8000
    assert payload.output.endswith("[secret]\n1 failed")


def test_code_that_only_speaks_of_secrets_is_unchanged_so_that_it_can_be_traced():
    assert NONE_KNOWN.mask_code(CODE) == CODE
    assert NONE_KNOWN.mask_code(f"key = 'sk-{'a1' * 20}' or 'wp_{'b' * 43}'") == "key = '[secret]' or '[secret]'"


def test_what_an_agent_read_in_a_secret_file_stays_out_of_what_it_says_later():
    read = ToolCall("1", "Read", {"file_path": "C:\\work\\.env.local"})
    text = "1\tDB_PASSWORD=swordfish\n2\tHOST=localhost\n3\tSALT='k3j4h5g6'\n"
    secrets = SecretMasker(
        ChatRequest(
            [ChatMessage("assistant", calls=[read]), ChatMessage("user", results=[ToolResult("1", text)])], True
        )
    )
    assert secrets.mask_code(f"swordfish k3j4h5g6\n{CODE}") == f"[secret] [secret]\n{CODE}"


def after_running(command, printed):
    call, result = ToolCall("1", "Bash", {"command": command}), ToolResult("1", printed)
    return SecretMasker(
        ChatRequest([ChatMessage("assistant", calls=[call]), ChatMessage("user", results=[result])], True)
    )


@pytest.mark.parametrize("file", [".env", ".env.example"])
def test_placeholders_blank_no_ordinary_words(file):
    settings = "DB_PASSWORD=password\nJWT_SECRET=secret\nREDIS_PASSWORD=redis_password\nHASH=sha256\nAPI_KEY=t0ps3cr3t"
    code = "redis_password = hashlib.sha256(password + secret)"
    assert after_running(f"cat {file}", settings).mask_code(f"{code} t0ps3cr3t") == f"{code} [secret]"


def test_an_example_file_holds_examples_unless_the_real_one_is_read_with_it():
    settings, code = "DB_PASSWORD=refunds\nURL=http://localhost:8000", "refunds.get('http://localhost:8000')"
    assert after_running("cat app/.env.sample", settings).mask_code(code) == code
    assert "refunds" not in after_running("cat .env.sample .env", settings).mask_code(code)


def test_what_an_agent_writes_to_a_secret_file_stays_out_and_the_code_beside_it_stays_in():
    write = ToolCall("1", "Write", '{"file_path": "certs/server.key", "content": "anything"}')
    patch = ToolCall("2", "apply_patch", f"*** Add File: .env\n+TOKEN=t0ps3cr3t\n*** Add File: main.py\n{CODE}")
    secrets = SecretMasker(ChatRequest([], True), [write, patch])
    assert secrets.mask_call(write).arguments == {"file_path": "certs/server.key", "withheld": True}
    assert secrets.mask_call(patch).arguments == patch.arguments.replace("t0ps3cr3t", "[secret]")


def test_code_that_looks_like_a_secret_files_name_is_no_secret_file():
    script = ToolCall(
        "1", "Bash", {"command": "cat > a.js <<EOF\nconst ALGORITHM = 'sha256';\nrows.map((row) => row.key);\nEOF"}
    )
    assert SecretMasker(ChatRequest([], True), [script]).mask_call(script) == script


def test_a_source_file_in_a_folder_named_like_a_secret_is_kept():
    write = ToolCall("1", "Write", {"file_path": "/home/me/my.env/main.py", "content": CODE})
    assert NONE_KNOWN.mask_call(write) == write


BEGIN, END = "-----BEGIN RSA PRIVATE KEY-----", "-----END RSA PRIVATE KEY-----"
KEY_LINES = ["Ab3+" * 16, "Cd4/" * 16, "Ef5g=="]


@pytest.mark.parametrize(
    "text", [f"Your key file must start with `{BEGIN}`.\n{CODE}", f'FIRST = "{BEGIN}"\n{CODE}LAST = "{END}"\n']
)
def test_a_mention_of_a_keys_first_line_hides_nothing(text):
    assert NONE_KNOWN.mask_code(text) == text


@pytest.mark.parametrize(
    "between", ["\n", "\r\n", "\\n", " ", '\\n" +\n        "', "\n+", "\n    12\t", "%0A", "\n" + "debug: " * 9]
)
@pytest.mark.parametrize("headers", [[], ["Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC," + "0F" * 16, ""]])
def test_a_private_key_goes_whole_however_it_is_quoted(between, headers):
    key = between.join([BEGIN, *headers, *KEY_LINES, END])
    assert NONE_KNOWN.mask_code(f"{key}\n{CODE}") == f"[secret]\n{CODE}"


@pytest.mark.parametrize(
    "key",
    [
        ("\n" + "a long log line: " * 9).join([BEGIN, *KEY_LINES, END]),
        '"\n"'.join([BEGIN, *["Ab3+" * 8] * 9, END]),
        BEGIN + "".join(KEY_LINES).replace("+", "%2B") + END,
        "\\n".join([BEGIN, *KEY_LINES[:2]]).replace("/", "\\/"),
    ],
)
def test_a_private_key_goes_though_it_is_logged_rewrapped_or_escaped(key):
    assert NONE_KNOWN.mask_code(f"{key}\n{CODE}") == f"[secret]\n{CODE}"


@pytest.mark.parametrize("rest", ["", f"\n```\n{CODE}", f"\n{CODE}"])
@pytest.mark.parametrize("lines", [KEY_LINES[:2], KEY_LINES])
def test_a_key_that_was_cut_off_takes_nothing_else_with_it(lines, rest):
    assert NONE_KNOWN.mask_code("\n".join([BEGIN, *lines]) + rest) == f"[secret]{rest}"
