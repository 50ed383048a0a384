"""The system calls that a program in the sandbox may not make, as a classic BPF program."""

import errno
import struct

# For each architecture: its AUDIT_ARCH value, and its index in the pairs of system call numbers below.
MACHINES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}

_DENIED_CALLS = {
    # These allocate memory that belongs to no process, which the supervisor could not count.
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "semget": (64, 190),
    "msgget": (68, 186),
    "mq_open": (240, 180),
    "vmsplice": (278, 75),
    # These could inspect the supervisor, or take processor time away from it.
    "ptrace": (101, 117),
    "setpriority": (141, 140),
    "sched_setscheduler": (144, 119),
    "sched_setattr": (314, 274),
    "sched_setaffinity": (203, 122),
    # These reach parts of the kernel that namespaces do not isolate, or that have had sandbox escapes.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
    "io_uring_setup": (425, 425),
}
_MMAP = (9, 222)
_SOCKET = (41, 198)
_SETSID = (112, 157)
_FALLOCATE = (285, 47)
_AF_UNIX, _AF_INET, _AF_INET6, _AF_NETLINK = 1, 2, 10, 16
_TCP, _UDP = 6, 17
_SHARED_AND_ANONYMOUS = 0x21
_X32_CALLS = 0x40000000

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
# Offsets in struct seccomp_data.
_NUMBER, _ARCH, _FIRST_ARGUMENT, _THIRD_ARGUMENT, _FOURTH_ARGUMENT = 0, 4, 16, 32, 40
_ALLOW = (_RETURN, 0, 0, 0x7FFF0000)
_DENY = (_RETURN, 0, 0, 0x00050000 | errno.EPERM)
_UNSUPPORTED = (_RETURN, 0, 0, 0x00050000 | errno.EOPNOTSUPP)
_SUCCEED_WITHOUT_EFFECT = (_RETURN, 0, 0, 0x00050000)


def seccomp_filter(machine: str) -> bytes:
    """Each BPF instruction is (operation, instructions to skip if true, to skip if false, operand)."""
    arch, column = MACHINES[machine]
    program = [(_LOAD, 0, 0, _ARCH), (_IF_EQUAL, 1, 0, arch), _DENY]
    program += [(_LOAD, 0, 0, _NUMBER), (_IF_AT_LEAST, 0, 1, _X32_CALLS), _DENY]
    for numbers in _DENIED_CALLS.values():
        program += [(_IF_EQUAL, 0, 1, numbers[column]), _DENY]
    # A new session would get its own share of the processors. PostgreSQL stops if it is refused one.
    program += [(_IF_EQUAL, 0, 1, _SETSID[column]), _SUCCEED_WITHOUT_EFFECT]
    # This could fill memory faster than the supervisor looks. The C library falls back to writing.
    program += [(_IF_EQUAL, 0, 1, _FALLOCATE[column]), _UNSUPPORTED]
    # The sandbox's network has only its own loopback. Netlink's protocol 0 is how a program lists that interface.
    sockets = _socket_rules({_AF_UNIX: [0], _AF_INET: [0, _TCP, _UDP], _AF_INET6: [0, _TCP, _UDP], _AF_NETLINK: [0]})
    program += [(_IF_EQUAL, 0, len(sockets), _SOCKET[column]), *sockets]
    program += [(_IF_EQUAL, 1, 0, _MMAP[column]), _ALLOW]
    program += [(_LOAD, 0, 0, _FOURTH_ARGUMENT), (_AND, 0, 0, _SHARED_AND_ANONYMOUS)]
    program += [(_IF_EQUAL, 0, 1, _SHARED_AND_ANONYMOUS), _DENY, _ALLOW]
    return b"".join(struct.pack("=HBBI", *instruction) for instruction in program)


def _socket_rules(allowed_protocols: dict[int, list[int]]) -> list[tuple[int, int, int, int]]:
    rules = []
    for family, protocols in allowed_protocols.items():
        for protocol in protocols:
            rules += [(_LOAD, 0, 0, _FIRST_ARGUMENT), (_IF_EQUAL, 0, 3, family)]
            rules += [(_LOAD, 0, 0, _THIRD_ARGUMENT), (_IF_EQUAL, 0, 1, protocol), _ALLOW]
    return [*rules, _DENY]
