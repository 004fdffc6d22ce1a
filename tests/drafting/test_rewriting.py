"""The code that is found in a report, and what is done to it before it runs."""

import sqlite3
from contextlib import closing

import pytest

from triage.drafting.asking import asking_code
from triage.drafting.candidate import Candidate
from triage.drafting.data import with_data
from triage.drafting.databases import with_database
from triage.drafting.devices import on_the_cpu
from triage.drafting.models import with_miniatures
from triage.drafting.reported import reported_symptom
from triage.drafting.scripts import scripts_of
from triage.drafting.trees import tree_of
from triage.drafting.values import plain_values
from triage.intake.report import parse_report
from triage.model.symbol import Symbol


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("```\n>>> import lib\n>>> lib.work(\n...     1)\n[1, 2]\n```", "import lib\nlib.work(\n    1)\n"),
        ("Try\n\n    lib.work(1)\n    lib.rest()\n\nand see.", "lib.work(1)\nlib.rest()\n"),
        (
            "import lib\nif lib.ready():\nlib.work()\nExpected behavior\nIt works.",
            "import lib\nif lib.ready():\n    lib.work()\n",
        ),
        (
            "```\n!pip install lib\nimport lib\n```\nthen\n```\nlib.work(“a”)\n```",
            'import lib\n\nlib.work("a")\n',
        ),
        ("```\nimport lib\nlib.work([1,\n```", "import lib\nlib.work([1,\n]\n)\n"),
        ("Just `import lib.fast` is enough.", "import lib.fast\n"),
        ("<pre>import lib\nlib.work(1 &lt; 2)</pre>", "import lib\nlib.work(1 < 2)\n"),
        ("It fails (always).\nVersion: 3", ""),
    ],
)
def test_code_is_found_as_it_was_pasted(text, code):
    assert parse_report(text).code == code


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (
            "TypeError   Traceback (most recent call last)\nCell In[2], line 2\n      1 a = 1\n----> 2 go(a,\n\nTypeError: no",
            "a = 1\ngo(a,\n)\n",
        ),
        (
            'Traceback (most recent call last):\n  File "a.py", line 9, in main\n    return go(a)\nTypeError: no',
            "go(a)\n",
        ),
        ("AttributeError: module 'lib.fast' has no attribute 'go'", "import lib.fast\nlib.fast.go\n"),
        (
            "It says 'DataFrame' object has no attribute 'iteritems'.",
            asking_code(Symbol("", ("DataFrame", "iteritems"), on_instance=True)),
        ),
        (
            'Traceback (most recent call last):\n  File "a.py", line 9, in main\n    go(a)\n'
            '  File "/usr/lib/python3.9/typing.py", line 8, in check\n    issubclass(a, b)\nTypeError: no',
            "go(a)\n",
        ),
        (
            "TypeError: Client.__init__() got an unexpected keyword argument 'app'",
            asking_code(Symbol("", ("Client",), "app")),
        ),
        ("```\n$ python -c 'import lib; lib.go()'\n```", "import lib; lib.go()\n"),
    ],
)
def test_a_traceback_implies_a_script(text, code):
    assert scripts_of(parse_report(text), ())[0].candidate.code == code


@pytest.mark.parametrize(
    ("code", "moved"),
    [
        ("go(device='cuda:' + str(n))", "go(device='cpu')"),
        ("x.to(f'cuda:{n}').cuda(1).half()", "x.to('cpu').cpu().float()"),
        (
            "M.from_pretrained(n, load_in_4bit=True, device_map={'': 0}, torch_dtype=torch.bfloat16)",
            "M.from_pretrained(n, device_map={'': 'cpu'}, torch_dtype=torch.float32)",
        ),
        ("go(device=0, fp16=True, max_new_tokens=500)", "go(device='cpu', fp16=False, max_new_tokens=8)"),
        (
            "print('cuda is', torch.cuda.is_available(), np.float16)",
            "print('cuda is', torch.cuda.is_available(), np.float16)",
        ),
    ],
)
def test_code_is_moved_to_the_cpu_and_says_so(code, moved):
    candidate = on_the_cpu(Candidate(code), "")
    assert (candidate.code.strip(), bool(candidate.changes)) == (moved, code != moved)


def test_half_precision_stays_where_the_error_is_about_it():
    assert on_the_cpu(Candidate("x.half()"), "RuntimeError: not implemented for 'Half'").code == "x.half()"


def test_only_files_that_are_read_are_made_up():
    code = "rows = read('in/a.tsv')\nshow(rows['day_date'], rows['label'])\nrows.to_csv('out.csv')\nread('out.csv')"
    candidate = with_data(Candidate(code), may_replace_data_sets=True)
    ((path, content),) = candidate.files.items()
    assert content.decode().splitlines()[:2] == ["day_date\tlabel", "2020-01-01\t0"]
    assert candidate.code.strip() == code.replace("in/a.tsv", path)


def test_a_miniature_is_the_same_each_time_and_what_the_script_saves_is_not_replaced():
    code = "m = AutoModel.from_pretrained('../Mistral-7B')\nm.save_pretrained('out')\nAutoModel.from_pretrained('out')"
    one, other = (with_miniatures(Candidate(code), parse_report(""), lambda _: {}) for _ in range(2))
    assert one.files == other.files
    assert all(path.startswith("_stand_ins/") and ".." not in path for path in one.files)
    assert one.changes == (
        "A two-layer mistral model with random weights stands for ../Mistral-7B, going by its name.",
    )
    assert one.code.endswith("AutoModel.from_pretrained('out')\n")


@pytest.mark.parametrize(
    ("code", "name", "value"),
    [
        ("Image.open(p)", "p", "'image.png'"),
        ("book.create_sheet('a')", "book", "MagicMock()"),
        ("go(self.template())", "self", "argparse.Namespace(template=lambda *_, **__: 'some words')"),
    ],
)
def test_a_value_suits_how_its_name_is_used(code, name, value):
    assert value in plain_values(name, tree_of(code), "llama")


def test_where_a_module_lies_is_no_part_of_the_symptom():
    report = parse_report("ImportError: cannot import name 'a' from 'lib' (...site-packages/lib/__init__.py)")
    assert reported_symptom(report).message == "cannot import name 'a' from 'lib'"


def test_a_title_that_asks_is_no_question_where_a_version_worked():
    assert not parse_report(
        "# A regression?\n\nIt worked with numpy 1.26.4, and fails with numpy 2.0.0."
    ).is_request


@pytest.mark.parametrize(
    "opening", ["create_engine('postgresql://me@db/shop')", "sqlite3.connect('shop.db')"]
)
def test_a_made_up_database_answers_the_scripts_query(opening):
    query = "SELECT s.sku, count(price) FROM stock s JOIN shelves ON s.id = shelves.id WHERE name != 'a b' GROUP BY s.sku"
    candidate = with_database(Candidate(f"read({query!r}, {opening})"), "")
    ((path, content),) = candidate.files.items()
    assert path in candidate.code
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(content)
        assert database.execute("SELECT sku, price FROM stock").fetchone() == (1.5, 1.5)
        assert len(database.execute("SELECT id FROM shelves").fetchall()) == 4


@pytest.mark.parametrize(
    ("code", "failure"),
    [
        (
            "read('select a from b', create_engine('postgres://db/shop'))",
            "Can't load plugin: dialects:postgres",
        ),
        ("read('select a from b', create_engine('mysql+pymysql://db/shop'))", "pymysql/cursors.py"),
        ("db = connect('a.db')\ndb.execute('CREATE TABLE b (a)')\ndb.execute('select a from b')", ""),
    ],
)
def test_a_database_stays_where_the_error_is_about_its_kind_or_the_script_fills_it(code, failure):
    assert with_database(Candidate(code), failure) == Candidate(code)


def test_a_made_up_workbook_has_the_sheet_that_is_read():
    candidate = with_data(Candidate("pd.read_excel('a.xlsx', sheet_name='Sum')"), may_replace_data_sets=True)
    assert ".to_excel('a.xlsx', sheet_name='Sum')" in candidate.code


def test_the_reporters_line_gets_the_definition_that_the_prose_quotes():
    text = (
        'With `till = Till(size=2)`:\n\n  File "a.py", line 9, in main\n    return till.add(a)\nTypeError: no'
    )
    assert scripts_of(parse_report(text), ())[-1].candidate.code == "till = Till(size=2)\ntill.add(a)\n"


def test_extras_are_kept_from_a_requirement_and_not_from_code():
    text = "We have `passlib[bcrypt,argon2]==1.7.4`.\n\n```python\nassert rows[first]==1\n```"
    assert parse_report(text).requested == ("passlib[bcrypt,argon2]",)
