"""`tddbot serve`: run the GitHub App."""

import gc
import os
import signal
import socket
import sys
from contextlib import suppress
from typing import Annotated

import structlog
import uvicorn
from cyclopts import Parameter, validators
from sqlalchemy.exc import SQLAlchemyError

from bot.cli.commands import stopping
from bot.github.client import BadProxy
from bot.llm.catalog import Catalog
from bot.llm.settings import BadModelSettings
from bot.server.pacing import Limits
from bot.server.routes import application
from bot.server.services import Services
from bot.server.settings import BadSettings, NoCredentials, Settings, SiteSettings, read_settings
from bot.server.setup.pages import Setup
from bot.server.worker import STOP_SECONDS, working

_stop = stopping("serve")
Port = Annotated[int, Parameter(validator=validators.Number(gte=1, lte=65535))]


def serve(*, host: str = "127.0.0.1", port: Port = 3000) -> None:
    """Run the GitHub App, or offer to register one. Its settings come from the environment or .env.

    Parameters
    ----------
    host
        The address to listen on. Use 0.0.0.0 in a container.
    port
        The port to listen on.
    """
    # Before any work starts, so that a second server on the same port touches nothing.
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        _stop(f"cannot listen on {host}:{port} ({error.strerror}). Choose another --host or --port.")
    try:
        limits, models, settings = read_settings(Limits), Catalog.from_settings(), _settings(listener, host)
    except (BadSettings, BadModelSettings) as error:
        _stop(f"some settings need mending, in the environment or .env. See docs/server.md.\n{error}")
    except OSError as error:
        _stop(f"cannot read {error.filename} ({error.strerror}). Run as the user who owns it.")
    try:
        services = Services.open(settings, models, limits)
    except BadProxy as error:
        _stop(str(error))
    except (OSError, ImportError, SQLAlchemyError) as error:
        _stop(f"cannot open the database. Check TDDBOT_DATA_DIR and TDDBOT_DATABASE_URL.\n{error}")
    _log_as_json()
    # uvicorn raises the signal again once it has stopped. As an exception, it lets the workers finish too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), working(services):
        structlog.get_logger().info(
            "listening", host=host, port=port, webhook=f"{settings.public_url}/webhook"
        )
        config = uvicorn.Config(
            application(services),
            log_level="warning",
            lifespan="off",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=STOP_SECONDS,
        )
        # Or each full collection would stop every request to walk what was imported.
        gc.freeze()
        uvicorn.Server(config).run([listener])
    # Python would wait for a model's answer, by when another node may have taken the work over.
    sys.stdout.flush()
    os._exit(0)


def _settings(listener: socket.socket, host: str) -> Settings:
    """With no credentials, it serves the set-up pages until there are some."""
    with suppress(NoCredentials):
        return read_settings(Settings)
    site = read_settings(SiteSettings)
    setup = Setup(site, when_done=lambda: setattr(web, "should_exit", True))
    web = uvicorn.Server(uvicorn.Config(setup.application, log_level="warning", lifespan="off"))
    name = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    origin = site.public_url or f"http://{name}:{listener.getsockname()[1]}"
    print("This server has no GitHub App. To register one, open this link, which works once:")
    print(f"{origin}/setup?token={setup.token}")
    print(
        "For an App that exists, set TDDBOT_APP_ID, TDDBOT_PRIVATE_KEY and TDDBOT_WEBHOOK_SECRET.", flush=True
    )
    web.run([listener.dup()])
    return read_settings(Settings)


def _log_as_json() -> None:
    processors = structlog.processors
    structlog.configure(
        [
            processors.add_log_level,
            processors.TimeStamper("iso"),
            processors.format_exc_info,
            processors.JSONRenderer(),
        ]
    )
