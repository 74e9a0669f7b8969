from datetime import UTC, datetime

import pytest


def dated(*times):
    return [{"id": n, "text": "a", "action": "remove", "time": at} for n, at in enumerate(times)]


@pytest.mark.parametrize(
    "spelling",
    [
        1709389830,
        1709389830.0,
        1709389830000,
        "1,709,389,830",
        "1709389830,0",
        "45353.6045139",
        "2024-03-02T14:30:30Z",
        "2024-03-02 16:30:30+02:00",
        "2024/03/02 14:30:30",
        "2024-03-02 14:30:30 UTC",
        "2 March 2024 14:30:30",
        "02-Mar-24 14:30:30",
        "Mar 2, 2024 2:30:30 PM",
        "March 2nd, 2024 at 9:30:30 am EST",
        "Sat Mar 02 2024 20:00:30 GMT+0530",
        "Sat, 02 Mar 2024 14:30:30 +0000",
    ],
)
def test_spellings_of_one_moment(read, spelling):
    assert read(dated(spelling)).rows[0].at == datetime(2024, 3, 2, 14, 30, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("times", "month"),
    [
        (["01/02/2024", "25/12/2024"], 2),
        (["01/02/2024", "12/25/2024"], 1),
        (["1.2.24 9:05", "25.12.24 9:05"], 2),
        (["2024/01/02", "25/12/2024"], 1),
    ],
)
def test_the_column_decides_between_day_and_month(read, times, month):
    assert read(dated(*times)).rows[0].at.month == month


def test_date_and_time_may_be_two_columns(read):
    log = read("id,text,action,Date,Time\n1,a,remove,2024-03-02,9:05 PM\n")
    assert log.rows[0].at == datetime(2024, 3, 2, 21, 5, tzinfo=UTC)


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        (["01/01/2024", "01/02/2024"], '"01/02/2024" in entry 2 could have the day or the month'),
        (["13/02/2024", "02/13/2024"], "has the day first, but"),
        (["24-01-15"], "year of"),
        (["2024-03-02", ""], "entry 2 has no time"),
        *(
            ([value], "in entry 1 is not a full date")
            for value in ("14:30", "March 2", "2 days ago", "1.71E+09", "0", "9" * 30, "2024-02-30")
        ),
        (["2 March 2024 14:30 IST"], "not a full date"),
    ],
)
def test_doubtful_times_are_refused(refusal, times, cause):
    assert cause in refusal(dated(*times))


def test_rows_are_oldest_first_and_ties_follow_the_files_direction(read):
    early, late = "2024-03-01", "2024-03-02"
    assert [row.id for row in read(dated(early, early, late)).rows] == ["0", "1", "2"]
    assert [row.id for row in read(dated(late, early, early)).rows] == ["2", "1", "0"]
