"""A real mosquitto on a free loopback port, and a client for it."""

import contextlib
import getpass
import os
import queue
import shutil
import signal
import socket
import subprocess

from paho.mqtt.client import CallbackAPIVersion, Client

from tests.harness import PATIENCE_S, eventually, free_port


class Mosquitto:
    def __init__(self, folder, extra="allow_anonymous true"):
        self.port, self._settings = free_port(), folder / "mosquitto.conf"
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self._settings.write_text(
            f"user {getpass.getuser()}\nset_tcp_nodelay true\nlistener {self.port} 127.0.0.1\n{extra}\n"
        )

    def start(self):
        program = shutil.which("mosquitto", path=os.environ["PATH"] + ":/usr/sbin")
        self._process = subprocess.Popen([program, "-c", self._settings], stderr=subprocess.DEVNULL)
        eventually(self._answers)
        return self

    def _answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self, *problem):
        self._process.kill()
        self._process.wait()

    __enter__, __exit__ = start, stop

    @contextlib.contextmanager
    def frozen(self):
        self._process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._process.send_signal(signal.SIGCONT)

    @contextlib.contextmanager
    def client(self, *topics):
        """Yields a paho client whose `next()` returns the next message."""
        client, arrived = Client(CallbackAPIVersion.VERSION2), queue.Queue()
        client.on_message = lambda client, data, message: arrived.put(message)
        client.on_subscribe = lambda *details: arrived.put(None)
        client.next = lambda: arrived.get(timeout=PATIENCE_S)
        client.connect("127.0.0.1", self.port)
        client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client.subscribe([(topic, 0) for topic in topics])
        client.loop_start()
        client.next()
        try:
            yield client
        finally:
            client.disconnect()
            client.loop_stop()
