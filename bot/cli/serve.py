"""`tddbot serve`: run the GitHub App."""

import signal
import socket
import sys
from typing import Annotated, NoReturn

import structlog
import uvicorn
from cyclopts import Parameter, validators
from sqlalchemy.exc import SQLAlchemyError

from bot.cli.main import USAGE_ERROR
from bot.github.client import BadProxy
from bot.llm.catalog import Catalog
from bot.llm.settings import BadModelSettings
from bot.server.routes import application
from bot.server.services import Services
from bot.server.settings import BadSettings, Settings, read_settings
from bot.server.worker import working

Port = Annotated[int, Parameter(validator=validators.Number(gte=1, lte=65535))]


def serve(*, host: str = "127.0.0.1", port: Port = 3000) -> None:
    """Run the GitHub App. Its settings come from the environment or .env.

    Parameters
    ----------
    host
        The address to listen on. Use 0.0.0.0 in a container.
    port
        The port to listen on.
    """
    try:
        settings, models = read_settings(Settings), Catalog.from_settings()
    except (BadSettings, BadModelSettings) as error:
        _stop(f"some settings need mending, in the environment or .env. See docs/server.md.\n{error}")
    # Before any work starts, so that a second server on the same port touches nothing.
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        _stop(f"cannot listen on {host}:{port} ({error.strerror}). Choose another --host or --port.")
    try:
        services = Services.open(settings, models)
    except BadProxy as error:
        _stop(str(error))
    except (OSError, ImportError, SQLAlchemyError) as error:
        _stop(f"cannot open the database. Check TDDBOT_DATA_DIR and TDDBOT_DATABASE_URL.\n{error}")
    _log_as_json()
    # uvicorn raises the signal again once it has stopped. As an exit, it lets the workers finish too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with working(services):
        structlog.get_logger().info(
            "listening", host=host, port=port, webhook=f"{settings.public_url}/webhook"
        )
        config = uvicorn.Config(application(services), log_level="warning", lifespan="off")
        uvicorn.Server(config).run([listener])


def _stop(message: str) -> NoReturn:
    print(f"tddbot serve: {message}", file=sys.stderr)
    sys.exit(USAGE_ERROR)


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
