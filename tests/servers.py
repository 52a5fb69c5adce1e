"""Real servers that only this machine can reach. Without the program, their tests are skipped."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

LOGIN = {"key": "tester", "secret": "only-for-tests"}


@contextmanager
def postgres():
    """Give a connection to an empty database."""
    import psycopg

    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = shutil.which("initdb") or (debian and debian[-1])
    if not initdb:
        pytest.skip("PostgreSQL is not installed")
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        words = [initdb, folder, "-U", "tester", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8"]
        subprocess.run(
            [*words, "--no-sync"], user=user, cwd=folder, check=True, capture_output=True
        )
        words = [Path(initdb).with_name("postgres"), "-D", folder, "-k", folder, "-h", "", "-F"]

        def connect():
            return psycopg.connect(host=folder, user="tester", dbname="postgres", autocommit=True)

        with _running(words, user=user, cwd=folder), _once_up(connect) as connection:
            yield connection


@contextmanager
def minio():
    """Give the settings of s3fs for a store with one empty bucket, called `lake`."""
    s3fs = pytest.importorskip("s3fs")
    if not shutil.which("minio"):
        pytest.skip("MinIO is not installed")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = spare.getsockname()
    host = "{}:{}".format(*address)
    env = os.environ | {"MINIO_ROOT_USER": LOGIN["key"], "MINIO_ROOT_PASSWORD": LOGIN["secret"]}
    env |= {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off"}
    settings = LOGIN | {"endpoint_url": f"http://{host}"}
    with (
        tempfile.TemporaryDirectory() as folder,
        _running(["minio", "-S", f"{folder}/certs", "server", folder, "--address", host], env=env),
    ):
        _once_up(lambda: socket.create_connection(address)).close()
        _once_up(lambda: s3fs.S3FileSystem(**settings).mkdir("lake"))
        yield settings


@contextmanager
def _running(words, **details):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(words, **quiet, **details) as server:
        try:
            yield
        finally:
            server.terminate()


def _once_up(ask):
    for _ in range(300):
        try:
            return ask()
        except Exception:
            time.sleep(0.1)
    return ask()
