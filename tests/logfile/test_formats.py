"""The same model-written log, saved in many ways."""

import csv
import gzip
import io
import json
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bot.errors import ModgateError
from bot.escape import for_spreadsheet
from bot.items import Action, Content, Context
from bot.logfile import Row, read_log
from bot.logfile.problems import MAX_FIELD_CHARS, MAX_FILE_BYTES, MAX_ROWS

HEADER = ["id", "text", "action", "rule"]
CELLS = [
    ["1", 'A "fine" café; thanks, all\nof you', "approve", ""],
    ["2", "-1, you fool", "remove", "Be civil"],
]
ENTRIES = [dict(zip(HEADER, cells, strict=True)) for cells in CELLS]
ROWS = [
    Row("1", Content("comment", CELLS[0][1]), Context(), Action.APPROVE, None, None, None, ""),
    Row("2", Content("comment", CELLS[1][1]), Context(), Action.REMOVE, "Be civil", None, None, ""),
]
PLAIN = "id,text,action\n"
seeded = settings(
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


def table(*rows, **dialect):
    out = io.StringIO()
    csv.writer(out, lineterminator="\n", **dialect).writerows(rows)
    return out.getvalue()


def listing(entries):
    children = [{"kind": "modaction", "data": entry} for entry in entries]
    return {"kind": "Listing", "data": {"after": None, "children": children}}


CLEAN = table(HEADER, *CELLS)
SAME = {
    "clean": CLEAN,
    "semicolons": table(HEADER, *CELLS, delimiter=";"),
    "tabs": table(HEADER, *CELLS, delimiter="\t"),
    "sep line": "sep=|\n" + table(HEADER, *CELLS, delimiter="|"),
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line break": CLEAN.rstrip(),
    "stray NUL": CLEAN.replace("fool", "fool\0"),
    "padded": table(*([f" {cell} " for cell in row] for row in (HEADER, *CELLS))),
    "capitals": CLEAN.replace("id,text", "ID, Text").replace("remove", "REMOVED"),
    "other words": CLEAN.replace("approve", "Kept").replace("remove", "spam"),
    "title rows": '[Export] of the "team", by id\n\n' + CLEAN,
    "empty rows": table(HEADER, [], CELLS[0], [""] * 4, CELLS[1], []),
    "empty cell left off": table(HEADER, CELLS[0][:3], CELLS[1]),
    "other order": table(*([*reversed(row), ""] for row in (HEADER, *CELLS))),
    "escaped": table(HEADER, *(map(for_spreadsheet, row) for row in CELLS)),
    "ids as formula and float": table(HEADER, ['="1"', *CELLS[0][1:]], ["2.0", *CELLS[1][1:]]),
    "list": ENTRIES,
    "numbers and null": [ENTRIES[0] | {"id": 1, "rule": None}, ENTRIES[1]],
    "listing": listing(ENTRIES),
    "listings": [listing(ENTRIES[:1]), listing([]), listing(ENTRIES[1:])],
    "named list": {"exported": "today", "entries": ENTRIES},
    "JSON Lines": "\r\n\r\n".join(map(json.dumps, ENTRIES)),
    "objects in a row": "\n".join(json.dumps(entry, indent=1) for entry in ENTRIES),
}


@pytest.mark.parametrize("form", SAME)
def test_each_way_of_saving_gives_the_same_rows(read, form):
    log = read(SAME[form])
    assert (log.rows, log.skipped, log.dated, log.community) == (ROWS, {}, False, None)


def test_totals_notes_and_repeated_headers_are_counted(read):
    log = read(table(HEADER, CELLS[0], HEADER, CELLS[1], ["Total", "", "2", ""], ["The end"]))
    assert (log.rows, log.skipped) == (ROWS, {"notes, totals or repeated headers": 3})


def test_chosen_columns_replace_the_usual_ones(read):
    content = table(["id", "Body", "Verdict", "Text"], *CELLS)
    assert read(content, columns={"text": "body", "action": "Verdict", "rule": "Text"}).rows == ROWS


def test_half_an_emoji_is_replaced_so_that_the_text_can_be_stored(read):
    log = read([{"id": 1, "text": "cut \ud83d", "action": "remove"}])
    assert log.rows[0].content.body == "cut \ufffd"


REFUSED = {
    "is empty": "\ufeff\n",
    "nothing to replay (no rows)": PLAIN,
    "(text deleted or missing: 1)": PLAIN + "1,[deleted],remove\n",
    "spreadsheet or a zip": b"PK\x03\x04",
    "compressed": gzip.compress(b"log"),
    "UTF-16": CLEAN.encode("utf-16"),
    "not UTF-8 text (byte 0xE9)": CLEAN.encode("cp1252"),
    'no text column, only "id", "Body", "action"': "id,Body,action\n1,a,remove\n",
    "add --column action=NAME": [{"id": 1, "text": "a"}],
    'line 1 has "Text" twice': "id,text,action,Text\n1,a,remove,b\n",
    '"1" in line 2 is not a known action': PLAIN + "1,a,1\n",
    '"deleted" in line 4 is not a known action': PLAIN + '1,"a\nb",remove\n2,c,deleted\n',
    "line 2 opens a quote that never closes": PLAIN + '1,"a,remove\n2,b,approve\n',
    "line 2 has an unbalanced quote, or": PLAIN + '1,"a,remove\n2,"b, c",approve\n',
    "line 2 has an unbalanced quote, and runs on": PLAIN + '1,"a,remove\n2,6",approve\n',
    "line 3 has an unbalanced quote, and runs on": '\nid,action,text\n1,keep,"a\n2,remove,6"\n',
    "line 3 has only 2 of": PLAIN + "1,a,remove\n2,cut of",
    "line 3 has only 3 of": "id,text,action,mod\n1,a,remove,ann\n2,b,remove",
    "line 2 has 4 columns": PLAIN + "1,well, no,remove\n",
    '"1.2E+11" in line 2 was rounded': PLAIN + "1.2E+11,a,remove\n",
    'kind "poll" in line 2': "id,text,action,kind\n1,a,remove,poll\n",
    "cut off on line 2": "\n".join(map(json.dumps, ENTRIES))[:-9],
    "cut off on line 13": json.dumps(ENTRIES, indent=1)[:-1],
    "line 2, column 1 is not valid JSON": '[{"id": 1}\n{"id": 2}]',
    "entry 2 is not an object": [ENTRIES[0], "remove"],
    '"text" in entry 1 is not text': [ENTRIES[0] | {"text": ["a"]}],
    "nested over 20 levels deep": "[" * 30 + "]" * 30,
    "nested over 20": "[" * 100_000,
    "limit of 10,000,000 values": "[" + "[]," * 5_000_001,
    "line 2 has a value over the limit": f"{PLAIN}1,{'a' * (MAX_FIELD_CHARS + 1)},remove\n",
    "entry 1 is over the limit": [ENTRIES[0] | {"text": "a" * (MAX_FIELD_CHARS + 1)}],
    "line 2 is over the limit of 1,000,000": PLAIN + '"\n",' * 300_000,
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_file_gets_one_line_naming_the_cause(refusal, cause):
    assert cause in refusal(REFUSED[cause])


@pytest.mark.parametrize("content", [CLEAN, ENTRIES])
def test_unknown_fields_and_columns_are_named(refusal, content):
    assert '"txet", which is not a field' in refusal(content, columns={"txet": "text"})
    assert 'no column "Why"' in refusal(content, columns={"rule": "Why"})


def test_a_missing_file_a_folder_and_a_huge_file_are_refused(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    for name, cause in {"absent": "absent: cannot read", ".": "folder", "huge": "256 MB"}.items():
        with pytest.raises(ModgateError, match=cause):
            read_log(tmp_path / name)


@pytest.mark.slow
def test_the_row_limit_is_exact(read, refusal):
    content = PLAIN + "1,a,remove\n" + "2,b,lock\n" * (MAX_ROWS - 1)
    assert read(content).skipped.total() == MAX_ROWS - 1
    assert "limit of 500,000 rows" in refusal(content + "3,c,lock\n")


@seeded
@given(st.lists(st.text("ab '\"=-@,;\n\t#é", min_size=1).filter(str.strip), min_size=1))
def test_text_escaped_for_a_spreadsheet_comes_back(read, texts):
    cells = ([n, for_spreadsheet(text), "remove"] for n, text in enumerate(texts))
    rows = read(table(HEADER[:3], *cells)).rows
    assert [row.content.body for row in rows] == [text.strip() for text in texts]


@seeded
@given(
    st.sampled_from([CLEAN, json.dumps(listing(ENTRIES)), SAME["JSON Lines"]]),
    st.integers(0, 300),
    st.integers(0, 300),
    st.text('"{}[],\n\r\0:a1', max_size=3),
)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(read, content, start, length, noise):
    start %= len(content)
    with suppress(ModgateError):
        assert read(content[:start] + noise + content[start + length :]).rows
