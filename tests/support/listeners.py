"""A real HTTP listener and a real mail server, which keep what they receive."""

import json
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.support.server import free_port

SECRET = "made-up-secret"
MAIL_PASSWORD = "p@ss/w:rd #1%"


class Hook(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"json://127.0.0.1:{self.server_port}/{SECRET}"
        self.status, self.asked, self.received, self.open = 200, 0, [], Event()
        self.paths = []
        self.open.set()
        Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def subjects(self):
        return [message["title"] for message in self.received]

    def close(self):
        self.open.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        message, status = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self.server.status
        self.server.asked += 1
        self.server.open.wait()
        self.server.paths.append(self.path)
        if status == 200:
            self.server.received.append(message | {"authorization": self.headers["Authorization"]})
        self.send_response(status)
        self.send_header("Location", "/moved")
        self.end_headers()

    def do_GET(self):
        self.send_response(200)
        self.end_headers()

    def log_message(self, *args):
        pass


class Mailbox:
    def __init__(self):
        self.received, self.recipients, self.port = [], [], free_port()
        self.server = Controller(
            self, "127.0.0.1", self.port, authenticator=self.check, auth_require_tls=False
        )
        self.server.start()

    def check(self, server, session, envelope, mechanism, login):
        return AuthResult(success=login.password.decode() == MAIL_PASSWORD, handled=False)

    async def handle_DATA(self, server, session, envelope):
        self.recipients += envelope.rcpt_tos
        self.received.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"
