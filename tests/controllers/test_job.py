"""Jobs and CronJobs."""

import pytest

from tests.simulation.builders import (
    at,
    cron_job,
    job,
    play,
    timing,
)


def lasting(runtime):
    return {"annotations": timing(runtime=runtime)}


def purge(time):
    target = {"selector": {}, "key": "bad"}
    return at(time, taint={**target, "effect": "NoExecute"}), at(time, untaint=target)


def test_a_jobs_pod_never_finishes_unless_it_is_told_to():
    run = play(job())
    assert (run.statuses(), run.time) == ({"Running": 1}, 5)


def test_completions_are_worked_off_in_parallel():
    run = play(job(pod=lasting("55s"), parallelism=2, completions=5))
    assert run.times("SuccessfulCreate") == [0, 0, 60, 60, 120]
    assert (run.times("Completed"), run.statuses()) == ([180], {"Succeeded": 5})


def test_each_lost_pod_doubles_the_back_off_until_the_limit():
    run = play(job(backoffLimit=2), steps=[*purge(100), *purge(200), *purge(300)])
    assert (run.times("SuccessfulCreate"), run.times("JobFailed")) == ([0, 110, 220], [300])


def test_the_deadline_ends_a_job():
    run = play(job(activeDeadlineSeconds=100))
    assert (run.times("JobFailed"), run.pods()) == ([100], [])


def test_suspending_counts_no_failure_and_resets_the_deadline():
    running, held = (
        job(activeDeadlineSeconds=100, backoffLimit=0, suspend=s) for s in (False, True)
    )
    run = play(running, steps=[at(60, apply=[held]), at(200, apply=[running])])
    assert (run.times("SuccessfulCreate"), run.times("JobFailed")) == ([0, 200], [300])


def test_a_job_that_was_cleared_away_can_run_again():
    brief = job(pod=lasting("5s"), ttlSecondsAfterFinished=20)
    run = play(brief, steps=[at(60, apply=[brief])])
    assert (run.times("SuccessfulDelete"), run.pods()) == ([30, 90], [])


def test_a_cron_jobs_pod_finishes_after_a_minute_and_three_are_kept():
    run = play(cron_job("*/5 * * * *"), until=1600)
    assert run.times("PodCompleted") == [365, 665, 965, 1265, 1565]
    assert run.statuses() == {"Succeeded": 3}


@pytest.mark.parametrize(
    ("fields", "started"),
    [
        ({}, [60, 120, 180, 240, 300]),
        ({"concurrencyPolicy": "Forbid"}, [60, 215]),
        ({"concurrencyPolicy": "Forbid", "startingDeadlineSeconds": 35}, [60, 215]),
        ({"concurrencyPolicy": "Forbid", "startingDeadlineSeconds": 34}, [60, 240]),
        ({"suspend": True}, []),
    ],
)
def test_what_becomes_of_a_start_that_overlaps(fields, started):
    run = play(cron_job("* * * * *", lasting("150s"), **fields), until=300)
    assert run.times("JobCreated") == started


def test_a_job_that_ends_on_the_minute_is_followed_by_just_one():
    run = play(cron_job("* * * * *", lasting("115s"), concurrencyPolicy="Forbid"), until=310)
    assert run.times("JobCreated") == [60, 180, 300]


def test_replace_deletes_the_running_job():
    run = play(cron_job("* * * * *", lasting("never"), concurrencyPolicy="Replace"), until=200)
    assert run.times("SuccessfulDelete") == [120, 180]


@pytest.mark.parametrize(("resumed", "started"), [(200, [600]), (700, [700]), (600, [600])])
def test_resuming_makes_up_for_the_latest_missed_start(resumed, started):
    steps = [at(resumed, apply=[cron_job("*/10 * * * *")])]
    run = play(cron_job("*/10 * * * *", suspend=True), steps=steps, until=1000)
    assert run.times("JobCreated") == started


@pytest.mark.parametrize(
    ("schedule", "fields", "started"),
    [
        ("@hourly", {}, [3600, 7200]),
        ("30 2 * * *", {"timeZone": "Europe/Paris"}, [5400]),
        ("@every 50m", {}, [3000, 6000]),
    ],
)
def test_schedules(schedule, fields, started):
    assert play(cron_job(schedule, **fields), until="2h").times("JobCreated") == started


def test_at_most_one_job_starts_in_a_minute():
    assert play(cron_job("@every 20s"), until=130).times("JobCreated") == [20, 60, 120]


def test_deleting_a_cron_job_takes_its_pods_and_its_schedule():
    run = play(cron_job("* * * * *"), steps=[at(150, delete="CronJob/tick")], until=600)
    assert (run.times("JobCreated"), run.pods()) == ([60, 120], [])
