"""libsluice for Python, through ctypes. Copy this file into a project and change it as you like."""
import ctypes
import json
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_void_p
from decimal import Decimal
from typing import Any, Callable, Optional

Report = dict[str, Any]
Model = Callable[[list[dict[str, str]]], str]


class Message(ctypes.Structure):
    _fields_ = [("role", c_char_p), ("text", c_char_p)]


MODEL = ctypes.CFUNCTYPE(c_void_p, c_void_p, POINTER(Message), c_size_t)
FAILED = 2
SIGNATURES: dict[str, list[Any]] = {  # the result's type, and then the arguments'
    "result_json": [c_char_p, c_void_p],
    "result_free": [None, c_void_p],
    "policy_parse": [c_void_p, c_char_p, c_void_p],
    "policy_free": [None, c_void_p],
    "check": [c_void_p, c_char_p, c_char_p, c_void_p],
    "open": [c_void_p, c_char_p, c_void_p, c_char_p, c_void_p],
    "close": [None, c_void_p],
    "query": [c_void_p, c_void_p, c_char_p],
    "ask": [c_void_p, c_void_p, c_char_p, MODEL, c_void_p],
    "judge": [c_void_p, c_char_p, c_char_p, c_char_p, c_char_p],
}


class SluiceError(Exception):
    """A failure. A refusal is none: it is a report whose "decision" is "deny"."""


def c_text(text: str) -> bytes:
    if "\0" in text:  # C would see, and judge, only what comes before it
        raise SluiceError("the text holds a NUL character")
    return text.encode()


class Sluice:
    """A policy, given as the text of a sluice.yaml, and perhaps a database. Use it in `with`."""

    def __init__(self, database: Optional[str] = None, policy: str = "",
                 library: str = "libsluice.so.0") -> None:
        self.c = ctypes.CDLL(library)
        for name, types in SIGNATURES.items():
            function = getattr(self.c, f"sluice_{name}")
            function.restype, *function.argtypes = types
        failure = c_void_p()
        self.policy = self.c.sluice_policy_parse(c_text(policy), byref(failure))
        self.warehouse = None
        if self.policy and database:
            self.warehouse = self.c.sluice_open(c_text(database), self.policy, None, byref(failure))
        if failure.value:
            self.__exit__()
            raise SluiceError(self.report(failure.value))

    def __enter__(self) -> "Sluice":
        return self

    def __exit__(self, *_: object) -> None:
        self.c.sluice_close(self.warehouse)
        self.c.sluice_policy_free(self.policy)

    def report(self, result: int) -> Report:
        """Frees the result. Decimal keeps the digits that a float would round."""
        status = c_int.from_address(result).value
        report: Report = json.loads(self.c.sluice_result_json(result), parse_float=Decimal)
        self.c.sluice_result_free(result)
        if status == FAILED:
            raise SluiceError(report["error"])
        return report

    def check(self, sql: str, dialect: str) -> Report:
        return self.report(self.c.sluice_check(c_text(sql), c_text(dialect), self.policy))

    def query(self, sql: str) -> Report:
        return self.report(self.c.sluice_query(self.warehouse, c_text(sql)))

    def ask(self, question: str, model: Model) -> Report:
        replies = []  # each must outlive the call that returns it
        raised = []

        def complete(_: int, messages: Any, count: int) -> Optional[int]:
            try:
                reply = model([{"role": message.role.decode(), "content": message.text.decode()}
                               for message in messages[:count]])
                replies.append(ctypes.create_string_buffer(c_text(reply)))
            except BaseException as error:  # it cannot travel through C
                raised.append(error)
                return None
            return ctypes.addressof(replies[-1])

        result = self.c.sluice_ask(self.warehouse, c_text(question), MODEL(complete), None)
        if raised:
            self.c.sluice_result_free(result)
            raise raised[0]
        return self.report(result)

    def judge(self, tool: str, arguments: object, folder: str = ".") -> Report:
        return self.report(self.c.sluice_judge(c_text(tool), c_text(json.dumps(arguments)),
                                               c_text(folder), None))
