"""Trees as programs write them."""

import pytest

from mdlshape import InputError
from mdlshape.population.tree_files import read_tree

NAMES, PARENTS, LENGTHS = ["", "", "A_a", "B's \\", "C"], [-1, 0, 1, 1, 0], [0, 2, 1, 1e-3, 3]
TAXA = "BEGIN TAXA; DIMENSIONS NTAX=3; TAXLABELS A_a 'B''s \\' C; END;"


@pytest.mark.parametrize(
    "text",
    [
        "((A_a:1,'B''s \\':1e-3):2,C:3);",
        '(("A_a":1,"B\'s \\":1e-3):2,"C":3);',
        "[&R] (\n (A_a [a, b] : 1, 'B''s \\':1.0E-3[&rate={1,2}]):2,\r\n C:3):7",
        "#NEXUS\n[é]\nbegin trees; translate 7 A_a, 1 'B''s \\', 2 C;\n"
        "tree * 'a=b' [&lnP=-3] = [&R] ((7[&x=1]:1,1:0.001):2,2:3); end;",
        f"#nexus\n{TAXA}\nBEGIN DATA; MATRIX A_a 0{{01}}(01)? ; END;"
        " BEGIN TREES; TREE t = ((1:1,2:.001):2,C:3); END;",
    ],
)
@pytest.mark.parametrize("encoding", [None, "utf-8-sig", "utf-16"])
def test_newick_and_nexus_give_the_same_tree(text, encoding, tmp_path):
    (tmp_path / "a.tre").write_text(text, encoding or "utf-8")
    assert read_tree(tmp_path / "a.tre" if encoding else text) == (NAMES, PARENTS, LENGTHS)


def test_a_ladder_of_ten_thousand_tips():
    nodes = read_tree("(" * 9999 + "t0:1" + "".join(f",t{i}:{i}):1" for i in range(1, 10_000)) + ";")
    assert (len(nodes.names), nodes.names[-1], nodes.parents[-1], nodes.lengths[-1]) == (
        19_999,
        "t9999",
        0,
        9999,
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("((a:1,b),(c:1,d:1,e:1));", "branch to 'the clade from a to b', 'b', 'the clade from c to e'"),
        ("((a:1,b:):1,c:1);", "no length for the branch to 'b'"),
        ("((a,b),c);", "must have branch lengths"),
        ("(a:1,b:1,c:1);(a:1,b:1,c:2);", "several trees"),
        ("((a:1,b:1):1,\nc:1", "brackets are closed"),
        ("(a:1,b:1)):1;", "outside all brackets"),
        ("(a:1,\nb:1x);", "'1x' at line 2 is not a number"),
        ("(a:1 b:1,c:1);", "no comma"),
        ("(a:1,b:1)(c:1);", "no comma"),
        ("(a:1,'b:1);", "quote"),
        (f"#NEXUS\n{TAXA}", "must hold one tree"),
    ],
)
def test_a_bad_tree_is_refused_with_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        read_tree(text)
