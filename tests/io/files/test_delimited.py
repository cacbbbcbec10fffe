import bz2
import csv
import gzip
import io
import lzma
import random

import numpy as np
import pandas as pd
import pytest

from clfeval.core.errors import InputError
from clfeval.io.files import open_file

CLEAN = "y,p,g\n1,0.5,Zürich\n0,0.125,NA\n1,0.75,north\n"
VALUES = [[1, 0, 1], [0.5, 0.125, 0.75], ["Zürich", "NA", "north"]]
ROLES = {"y": "label", "p": "number", "g": "text"}
GERMAN = CLEAN.replace(",", ";").replace(".", ",")

SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " "),
    "aligned": "  y      p       g\n  1    0.5  Zürich\n  0  0.125      NA \n  1   0.75   north\n",
    "decimal commas": GERMAN,
    "quoted decimal commas": 'y,p,g\n1,"0,5",Zürich\n0,"0,125",NA\n1,"0,75",north\n',
    "separator line": "sep=;\n" + GERMAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "windows-1252": CLEAN.encode("cp1252"),
    "separate accents": CLEAN.replace("ü", "u\u0308"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled cr": CLEAN.replace("\n", "\r\r\n"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no last line end": CLEAN.rstrip(),
    "ctrl-z": CLEAN + "\x1a",
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "quick bzip2": bz2.compress(CLEAN.encode(), 1),
    "a title like bzip2": "BZh9 scores\n\n" + CLEAN,
    "xz": lzma.compress(CLEAN.encode()),
    "title": "Scores for May\n\n" + CLEAN,
    "title with a comma": "Scores, May 2024\n" + GERMAN,
    "padded title": "Scores for May,,\n,,\n" + CLEAN,
    "export details": "Exported,2024-05-01\nModel,v2\n\n" + CLEAN,
    "comments": "# made by a script\n# seed 1\n" + CLEAN,
    "group names": "Truth,Model,\n" + CLEAN,
    "two levels of names": "run,run,run\n" + CLEAN,
    "windows paths": 'n,y,p,g\n"C:\\",1,0.5,"Zürich"\n"D:\\",0,0.125,NA\n"",1,0.75,north\n',
    "empty rows": "\n" + CLEAN.replace("\n0", "\n\n  \n,,\n0") + ",,\n\n",
    "only bare separators": CLEAN + ",,\n",
    "quoted empty row": CLEAN + '"","",""\n',
    "padding": " Y , P , G \n 1 , 0.5 , Zürich \n0, 0.125, NA\n1, 0.75, north\n",
    "space before quotes": 'y, p, g\n1, 0.5, "Zürich"\n0, 0.125, "NA"\n1, 0.75, "north"\n',
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators in rows": "y,p,g\n" + CLEAN[6:].replace("\n", ",\n"),
    "write.csv": '"","y","p","g"\n"1",1,0.5,"Zürich"\n"2",0,0.125,"NA"\n"3",1,0.75,"north"\n',
    "write.table": '"y" "p" "g"\n"1" 1 0.5 "Zürich"\n"2" 0 0.125 "NA"\n"3" 1 0.75 "north"\n',
    "bare row names": "y\tp\tg\na\t1\t0.5\tZürich\nb\t0\t0.125\tNA\nc\t1\t0.75\tnorth\n",
    "stray quotes": 'n,y,p,g\n5" a,1,0.5,Zürich\nb,0,0.125,NA\n6" c,1,0.75,north\n',
    "quoted start": 'n,y,p,g\n"Big" Al,1,0.5,Zürich\nb,0,0.125,NA\nc,1,0.75,north\n',
    "line breaks in cells": 'n,y,p,g\n"a\n\nb,",1,0.5,Zürich\n"""",0,0.125,NA\n,1,0.75,north\n',
    "spark escapes": 'n,y,p,g\n"a \\"b\\", c",1,0.5,Zürich\nb,0,0.125,NA\nc,1,0.75,north\n',
    "nul": "n,y,p,g\na\0,1,0.5,Zürich\nb,0,0.125,NA\nc,1,0.75,north\n",
    "other names repeated": "n,n,y,p,g\n,,1,0.5,Zürich\n,,0,0.125,NA\n,,1,0.75,north\n",
    "long cell": f'n,y,p,g\n"{"a b " * 50_000}",1,0.5,Zürich\n\nb,0,0.125,NA\nc,1,0.75,north\n',
}


@pytest.mark.parametrize("kind", SAVED)
def test_saved_like_clean(kind, save, read):
    assert read(save(SAVED[kind]), **ROLES) == VALUES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y,p,g\n1,0.5,a\n0,0.2,a,b\n1,0.3,a\n", "Line 3 of .*data.csv has 4 cells"),
        ("y,p,g\n1,0.5,a\n0,0.2\n1,0.3,a\n", "Line 3 of .* has 2 cells"),
        ("y,p,g\n1,0.5,a\n0,0.2\n1,0,3,a\n0,0.1,b\n", "Line 3 of .* has 2 cells"),
        ("id,y,p\n1,1,0,5\n2,0,0,25\n3,0,0,75\n", "Line 2 of .* has 4 cells"),
        ('y,p,g\n1,0.5,"a\n0,0.2,b\n1,0.3,c\n', "Line 2 of .* opens a quote"),
        ('y,p,g\n1,0.5,"a\n0,0.2,b\n1,0.3,"c"\n', "Line 2 of .* opens a quote"),
        ("y,p,p\n1,0.5,0.6\n", "2 columns named 'p' on line 1"),
        ("y,p\n1,0.5\ny,p\n0,0.2\n", "Line 3 of .* repeats the header"),
        ("id,y,p\n1,1,0.5\n2,1,0.2\nTotal,2,0.7\n", "line 4 of .* row of totals"),
        ("y,p\n-,%\n1,0.5\n", "'%' on line 2, which is not a number"),
        ("y,p\n", "no rows below its header"),
        ("", "is empty"),
        (b"\x80\x04\x95\0\0\0", "not in a format"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "Cannot read .*whole"),
    ],
)
def test_refused_with_the_place(text, message, save, read):
    with pytest.raises(InputError, match=message):
        read(save(text), y="label", p="number")


def test_a_repeated_header_is_no_class(save, read):
    with pytest.raises(InputError, match="repeats the header"):
        read(save("y,q\ncat,dog\ny,q\ndog,dog\n"), y="label", q="label")


def test_a_segment_may_be_called_total(save, read):
    assert read(save("g,y\nTotal,1\nTotal,0\n"), y="label") == [[1, 0]]


def test_a_row_with_gaps_is_not_an_empty_row(save, read):
    assert read(save("id,y,p\n1,1,0.5\n2,,\n,,\n"), y="label", p="number") == [
        [1, None],
        [0.5, None],
    ]


@pytest.mark.parametrize(
    ("text", "role", "values"),
    [
        ("y\n1\n\n0\n\n\n", "label", [1, None, 0]),
        ("y\n\n1\n", "label", [None, 1]),
        ("y\npaid off\ndefault\npaid off\n", "label", ["paid off", "default", "paid off"]),
        ("y\nclass 1\nclass 2\n", "label", ["class 1", "class 2"]),
        ("y\n0,5\n0,25\n", "number", [0.5, 0.25]),
        ("y\ny\nn\n", "label", ["y", "n"]),
        ('"y"\n"a, b"\n"c"\n', "label", ["a, b", "c"]),
    ],
)
def test_one_column(text, role, values, save, read):
    assert read(save(text), y=role) == [values]


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("gap", ["", "\n"])
def test_escaped_quotes_far_down(gap, save, read):
    odd = ['"say \\"hi\\", ok"', '"5\\""', '"\\"a\\"\nb"', '"x\\""y"']
    path = save("n,y\n" + "a,0\n" * 3000 + "".join(f"{cell},1\n{gap}" for cell in odd))
    notes, labels = read(path, n="text", y="label")
    assert notes[3000:] == ['say "hi", ok', '5"', '"a"\nb', 'x\\"y']
    assert labels == [0] * 3000 + [1] * 4


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("bad,0.5\ngood,0.25\nbad,0.75\n", ["bad", "good", "bad"]),
        ("bad,0.125\ngood,0.25\n", ["bad", "good"]),
    ],
)
def test_no_header_above_text(text, labels, save, read):
    assert read(save(text), column_1="label") == [labels]


@pytest.mark.parametrize("names", ["0,1", "0.0,1.0", "0.5,0.75"])
def test_numbers_as_names_beside_text(names, save, read):
    path = save(f"y,{names}\nbad,0.125,0.875\ngood,0.25,0.75\n")
    assert read(path, y="label") == [["bad", "good"]]


@pytest.mark.usefixtures("small_blocks")
def test_escaped_quotes_in_cells_that_span_blocks(save, read):
    notes = ['a "b",\n' * (row % 7) + "c" for row in range(200)]
    cells = (note.replace('"', '\\"') for note in notes)
    path = save("y,n,p\n" + "1,c,0.5\n" * 40 + "".join(f'1,"{cell}",0.5\n' for cell in cells))
    assert read(path, n="text") == [["c"] * 40 + notes]


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("seed", range(30))
def test_a_backslash_is_an_ordinary_character(seed, save, read):
    draw = random.Random(seed)
    pieces = ["a", "\\", '"', ",", "\n", '\\",', '\\"']
    notes = ["x"] * 60 + ["x" + "".join(draw.choices(pieces, k=4)).rstrip() for _ in range(100)]
    text = io.StringIO(newline="")
    writer = csv.writer(text, quoting=draw.choice([csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC]))
    writer.writerows([["n", "p", "m"], *([note, row, note] for row, note in enumerate(notes))])
    assert read(save(text.getvalue()), n="text", p="number") == [notes, list(range(160))]


def test_the_csv_module_keeps_its_limit(save, read):
    assert read(save(SAVED["long cell"]), **ROLES) == VALUES
    assert csv.field_size_limit() == 131_072


def test_export_details_above_two_columns(save, read):
    path = save("Exported,2024-05-01\nModel,v2\n\ny,p\n1,0.5\n0,0.25\n")
    assert read(path, y="label", p="number") == [[1, 0], [0.5, 0.25]]


@pytest.mark.parametrize("delimiter", [" ", ","])
def test_savetxt(delimiter, tmp_path, read):
    path, rows = tmp_path / "a.txt", np.array([[1, 0.5], [0, 0.25]])
    np.savetxt(path, rows, delimiter=delimiter)
    assert read(path, column_1="label", column_2="number") == [[1, 0], [0.5, 0.25]]
    np.savetxt(path, rows, delimiter=delimiter, header=f"y{delimiter}p")
    assert read(path, y="label", p="number") == [[1, 0], [0.5, 0.25]]


@pytest.mark.parametrize("index", [True, False])
def test_classes_as_column_names(index, tmp_path, read):
    pd.DataFrame([[0.1, 0.9], [0.8, 0.2]]).to_csv(tmp_path / "a.csv", index=index)
    assert read(tmp_path / "a.csv", **{"1": "number"}) == [[0.9, 0.2]]


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_first_accent_in_a_late_block(encoding, save, read):
    path = save(("y,g\n" + "1,a\n" * 200 + "0,défaut €\n" * 200).encode(encoding))
    assert read(path, g="text") == [["a"] * 200 + ["défaut €"] * 200]


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("seed", range(25))
def test_rows_and_lines_agree_with_what_was_written(seed, save):
    draw = random.Random(seed)
    separator, end = draw.choice(",;\t"), draw.choice(["\n", "\r\n"])
    text = io.StringIO(newline="")
    quoting = draw.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(text, delimiter=separator, lineterminator=end, quoting=quoting)
    writer.writerow(["note", "p", "y"])
    rows, lines = [], []
    for number in range(80):
        odd = number > 8 and draw.random() < 0.15
        if odd and draw.random() < 0.3:
            text.write(draw.choice(["", separator * 2]) + end)
        note = "x" + "".join(draw.choices(["a", '"', separator, "\n", "é"], k=6 * odd)) + "x"
        rows.append((note, draw.random(), draw.randrange(3)))
        lines.append(f"on line {text.getvalue().count(chr(10)) + 1}")
        writer.writerow(rows[-1])
    wanted = [("note", "text"), ("p", "number"), ("y", "label")]
    columns = open_file(save(text.getvalue())).load(wanted)
    assert list(zip(*(column.values for column in columns), strict=True)) == rows
    assert [columns[1].origin.locate(row) for row in range(80)] == lines


@pytest.mark.usefixtures("small_blocks")
def test_a_wide_file(tmp_path, read):
    frame = pd.DataFrame(np.random.default_rng(0).random((9, 450))).add_prefix("p")
    frame.to_csv(tmp_path / "a.csv")
    found = read(tmp_path / "a.csv", p0="number", p449="number")
    assert found == [frame["p0"].tolist(), frame["p449"].tolist()]
