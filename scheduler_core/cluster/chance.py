"""Stands in for randomness. Each draw hashes its own subject, so no draw disturbs another."""

from hashlib import blake2b

_ALPHABET = "bcdfghjklmnpqrstvwxz2456789"  # as in Kubernetes' names: it spells no words


def draw(*subject: object) -> int:
    return int.from_bytes(blake2b(repr(subject).encode(), digest_size=8).digest())


def spell(number: int, length: int = 5) -> str:
    letters = ""
    for _ in range(length):
        number, index = divmod(number, len(_ALPHABET))
        letters += _ALPHABET[index]
    return letters
