import os
import signal
from functools import partial

import pytest

from playground.cli.processes import ProcessLostError, processes_for
from scheduler_core.whatif.jobs import Question
from tests.samples import SOFT

QUESTION = Question(SOFT)


def repeated(question, times):
    if times < 0:
        os.kill(os.getpid(), signal.SIGKILL)
    return question.source * times


def results(*counts):
    with processes_for(QUESTION) as run:
        return list(run([partial(repeated, QUESTION, each) for each in counts]))


def test_results_come_in_the_order_of_the_jobs():
    assert results(*range(9)) == [SOFT * each for each in range(9)]


def test_a_killed_process_ends_the_check_with_a_message():
    with pytest.raises(ProcessLostError, match="was killed"):
        results(1, -1, 1)
