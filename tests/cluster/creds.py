"""The least that NATS needs to take a .creds file: an operator, an account and a user, each an Ed25519 key."""

import base64
import binascii
import json
import subprocess

OPERATOR, ACCOUNT, USER, SEED = (index << 3 for index in (14, 0, 20, 18))  # O, A, U and S in base 32


def _spell(raw):
    return base64.b32encode(raw + binascii.crc_hqx(raw, 0).to_bytes(2, "little")).decode().rstrip("=")


def _url_safe(raw):
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


def _openssl(*words):
    return subprocess.run(["openssl", *words], check=True, capture_output=True).stdout


class Key:
    def __init__(self, kind, path):
        self.path = path
        _openssl("genpkey", "-algorithm", "ed25519", "-out", path)
        secret, public = (_openssl("pkey", "-in", path, "-outform", "DER", *more)[-32:] for more in ([], ["-pubout"]))
        self.name = _spell(bytes([kind]) + public)
        self.seed = _spell(bytes([SEED | kind >> 5, (kind & 31) << 3]) + secret)

    def vouch_for(self, other, **claims):
        body = {"iss": self.name, "sub": other.name, "nats": {**claims, "version": 2}}
        text = ".".join(_url_safe(json.dumps(part).encode()) for part in ({"typ": "JWT", "alg": "ed25519-nkey"}, body))
        (signed := self.path.with_suffix(".txt")).write_text(text)
        return f"{text}.{_url_safe(_openssl('pkeyutl', '-sign', '-rawin', '-inkey', self.path, '-in', signed))}"


def write_creds(folder):
    """Gives the server's config file, a user's .creds, and those of a user whom nobody vouches for."""
    kinds = OPERATOR, ACCOUNT, ACCOUNT, USER, ACCOUNT
    operator, system, account, user, stranger = (Key(kind, folder / f"{at}.pem") for at, kind in enumerate(kinds))
    free = dict.fromkeys(["subs", "data", "payload"], -1)
    limits = {**free, "conn": -1, "disk_storage": -1, "streams": -1, "consumer": -1}
    accounts = {
        system.name: operator.vouch_for(system, type="account"),
        account.name: operator.vouch_for(account, type="account", limits=limits),
    }
    (folder / "operator.jwt").write_text(operator.vouch_for(operator, type="operator"))
    config = {"operator": str(folder / "operator.jwt"), "system_account": system.name, "resolver": "MEMORY"}
    paths = [folder / name for name in ("nats.conf", "user.creds", "stranger.creds")]
    paths[0].write_text("".join(f"{k}: {json.dumps(v)}\n" for k, v in {**config, "resolver_preload": accounts}.items()))
    for path, signer in zip(paths[1:], (account, stranger), strict=True):
        parts = {"NATS USER JWT": signer.vouch_for(user, type="user", **free), "USER NKEY SEED": user.seed}
        path.write_text("".join(f"-----BEGIN {k}-----\n{v}\n------END {k}------\n" for k, v in parts.items()))
    return paths
