"""Several real servers on one database, behind a balancer that tries no request twice."""

import random

import httpx

from tests.standin.server import Server
from tests.standin.web import Response, WebServer


class Nodes:
    def __init__(self, github, folder, database_url, count=2):
        self._http = httpx.Client(timeout=60, trust_env=False, headers={"Connection": "close"})
        self._balancer = WebServer(self._forward)
        self.url = self._balancer.origin
        shared = {"database_url": database_url, "public_url": self.url}
        self.all = [Server(github, folder / f"node-{n}", **shared) for n in range(count)]
        self._chance = random.Random(0)
        github.connect(self.url)

    def close(self):
        for node in self.all:
            node.close()
        self._balancer.close()
        self._http.close()

    def _forward(self, request):
        node = self._chance.choice([each for each in self.all if each.running] or self.all)
        try:
            answer = self._http.request(
                request.method, node.url + request.path, content=request.body, headers=request.headers.items()
            )
        except httpx.TransportError:
            return Response(502, b"")
        return Response(answer.status_code, answer.content)
