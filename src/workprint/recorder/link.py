"""The HTTP client for all of the recorder's requests. It sorts failures into temporary and final ones."""

from http import HTTPStatus
from typing import IO, TypeVar

import httpx
import msgspec

from workprint.contract.addresses import is_loopback
from workprint.contract.errors import Replaced, Unavailable, WorkprintError

T = TypeVar("T")

# Long enough for a megabyte on a poor connection.
TIMEOUT = httpx.Timeout(60, connect=5)
# A Retry-After beyond this is taken for a mistake.
MAX_RETRY_AFTER_SECONDS = 600

_TRY_AGAIN = {HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS}


class TemporaryFailure(Unavailable):
    """The same request may work later: no answer came, or a 408, 429 or 5xx, or one that is not from Workprint."""

    def __init__(
        self, message: str, retry_after: float = 0, response_status: int | None = None, untrusted: bool = False
    ) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        # The HTTP status of an error response, if one came. It may be a proxy's.
        self.response_status = response_status
        # The server's certificate was refused.
        self.untrusted = untrusted


class Refused(WorkprintError):
    """The server understood, and said no."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class _ErrorBody(msgspec.Struct):
    """The JSON body of an error response from Workprint."""

    error: str


class ServerLink:
    """An HTTP client for one server and token. It has nothing to do with an invitation link."""

    def __init__(self, server: str, token: str | None = None) -> None:
        self.server = server.rstrip("/")
        # True once the server has said that another client took the session over. The token then works no more.
        self.replaced = False
        headers = {"Content-Type": "application/json", "Accept": "application/json"}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        self._client = httpx.Client(
            base_url=self.server, headers=headers, timeout=TIMEOUT, trust_env=not is_loopback(self.server)
        )

    def get(self, path: str, shape: type[T]) -> T:
        return self._ask("GET", path, None, shape)

    def post(self, path: str, body: object, shape: type[T]) -> T:
        return self._ask("POST", path, msgspec.json.encode(body), shape)

    def download(self, path: str, file: IO[bytes]) -> None:
        try:
            with self._client.stream("GET", path) as answer:
                if not answer.is_success:
                    answer.read()
                    raise self._error_for_response(answer)
                file.writelines(answer.iter_bytes())
        except httpx.RequestError as error:
            raise self._error_for_no_response(error) from None

    def move_to(self, server: str) -> None:
        """Points the client at a new URL, because a server on this machine may restart on another port."""
        self.server = server
        self._client.base_url = httpx.URL(server)

    def close(self) -> None:
        self._client.close()

    def _ask(self, method: str, path: str, body: bytes | None, shape: type[T]) -> T:
        try:
            answer = self._client.request(method, path, content=body)
        except httpx.RequestError as error:
            raise self._error_for_no_response(error) from None
        if answer.is_success:
            try:
                return msgspec.json.decode(answer.content, type=shape)
            except msgspec.DecodeError:
                # A hotel's sign-in page answers 200 to everything.
                raise TemporaryFailure(
                    f"What answers at {self.server} is not Workprint. Check your connection."
                ) from None
        raise self._error_for_response(answer)

    def _error_for_no_response(self, error: httpx.RequestError) -> TemporaryFailure:
        message = f"The server at {self.server} cannot be reached ({error})."
        return TemporaryFailure(message, untrusted="CERTIFICATE_VERIFY_FAILED" in str(error))

    def _error_for_response(self, answer: httpx.Response) -> WorkprintError:
        try:
            message = msgspec.json.decode(answer.content, type=_ErrorBody).error
        except msgspec.DecodeError:
            message = f"What answers at {self.server} says {answer.status_code} {answer.reason_phrase}."
            # The error is from a proxy or a Wi-Fi portal, not Workprint, so retry, unless it is a size limit.
            final = answer.status_code == HTTPStatus.REQUEST_ENTITY_TOO_LARGE
        else:
            final = answer.is_client_error and answer.status_code not in _TRY_AGAIN
        if final and answer.status_code == Replaced.status:
            self.replaced = True
            return Replaced(message)
        if final:
            return Refused(message, answer.status_code)
        wait = answer.headers.get("Retry-After", "")
        retry_after = min(float(wait), MAX_RETRY_AFTER_SECONDS) if wait.isdecimal() else 0
        return TemporaryFailure(message, retry_after, answer.status_code)
