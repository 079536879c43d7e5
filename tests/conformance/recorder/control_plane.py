"""A real Kubernetes control plane on loopback, without kubelets, for recording its decisions.

It needs openssl, and etcd, kube-apiserver and kube-scheduler in $KUBE_BIN or on the PATH.
"""

import json
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, Self

import requests

Json = dict[str, Any]


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class ControlPlane:
    """etcd and kube-apiserver as a context manager; `start` adds further components."""

    def __init__(self, *apiserver_flags: str) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="controlplane-"))
        self.kubeconfig = self.folder / "kubeconfig"
        self.url = f"https://127.0.0.1:{free_port()}"
        self.http = requests.Session()
        self.http.trust_env = False
        self._flags = apiserver_flags
        self._processes: list[subprocess.Popen[bytes]] = []

    def __enter__(self) -> Self:
        try:
            self._boot()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for process in reversed(self._processes):
            process.kill()
            process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self, program: str, *flags: str) -> subprocess.Popen[bytes]:
        """Run a program until the control plane closes; it logs to `log(program)`."""
        if not (path := shutil.which(program, path=os.environ.get("KUBE_BIN"))):
            raise SystemExit(f"{program} is not found; set KUBE_BIN to the folder that holds it")
        with self.log(program).open("ab") as log:
            process = subprocess.Popen([path, *flags], stdout=log, stderr=log)
        self._processes.append(process)
        return process

    def log(self, program: str) -> Path:
        return self.folder / f"{Path(program).name}.log"

    def call(self, method: str, path: str, body: Json | None = None) -> Json:
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        reply = self.http.request(
            method, self.url + path, json=body, headers={"Content-Type": kind}, timeout=60
        )
        if not reply.ok:
            raise requests.HTTPError(f"{method} {path}: {reply.text}", response=reply)
        return dict(reply.json())

    def _boot(self) -> None:
        token = secrets.token_hex(16)
        key, tokens = self.folder / "sa.key", self.folder / "tokens.csv"
        authority = self.folder / "certs" / "apiserver.crt"
        subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
        tokens.write_text(f"{token},admin,admin,system:masters\n")
        store, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        self.start(
            "etcd",
            f"--data-dir={self.folder / 'etcd'}",
            f"--listen-client-urls={store}",
            f"--advertise-client-urls={store}",
            f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}",
            "--unsafe-no-fsync",
        )
        self.start(
            "kube-apiserver",
            f"--etcd-servers={store}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            f"--secure-port={self.url.rsplit(':', 1)[1]}",
            f"--cert-dir={authority.parent}",
            f"--token-auth-file={tokens}",
            f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}",
            f"--service-account-issuer={self.url}",
            "--service-cluster-ip-range=10.0.0.0/16",
            "--enable-priority-and-fairness=false",
            *(self._flags or ["--disable-admission-plugins=ServiceAccount,TaintNodesByCondition"]),
        )
        cluster = {"server": self.url, "certificate-authority": str(authority)}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "local", "cluster": cluster}],
            "users": [{"name": "admin", "user": {"token": token}}],
            "contexts": [{"name": "local", "context": {"cluster": "local", "user": "admin"}}],
            "current-context": "local",
        }
        self.kubeconfig.write_text(json.dumps(config))
        self.http.headers["Authorization"] = f"Bearer {token}"
        self.http.verify = str(authority)
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline:
            try:
                self.call("GET", "/api/v1/namespaces/default")
                return
            except (requests.RequestException, OSError):
                time.sleep(0.3)
        raise TimeoutError(self.log("kube-apiserver").read_text()[-2000:])
