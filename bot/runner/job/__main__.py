"""`python -m bot.runner.job`, as the actions run it."""

import gc
import os
import sys

from bot.runner.job.log import log
from bot.runner.job.settings import BadSetting
from bot.runner.job.standalone import judge_pull_request
from bot.runner.job.supervisor import supervise

gc.set_threshold(100_000)  # reports make many objects, and little garbage
run = judge_pull_request if os.environ.get("GITHUB_EVENT_NAME") == "pull_request" else supervise
try:
    sys.exit(run(os.environ))
except BadSetting as error:
    log(str(error))
    sys.exit(2)
