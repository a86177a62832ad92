import os
import textwrap
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hlbench import Document
from hlbench.text import split_sentences

CASES = [
    ["It rained.", "Did it?", "Yes!"],
    ['"Why?" he asked.', 'She said, "Go home."', "He went."],
    ["See Roe v. Wade and 42 U.S.C. § 12 for this.", "It held."],
    ["Li et al. (2019) show it in Fig. 2.", "We agree, e.g. Table No. 5."],
    ["He moved to the U.S.", "The U.S. Army met J. A. Smith at 9 a.m. Monday."],
    ["It was the dog's.", "Nobody minded... and so it stayed."],
    ["mr. li left at 2 a.m. on jan. 5 .", "`` we will go , '' he said .", "`` now ! ''", "so ."],
    ['he said : " we won .', 'we did . "', '" no , " she said .'],
    ["he said : ' we won . '", "jones ' team lost .", "' no , ' she said ."],
    ["It opened in 1932.[1]", "Cars use it.[2][3]", "So do trams.¹", "Yes."],
    ["police came.", "the man ran."],
    ["Мост закрыт.", "Это плохо."],
    ["पुल बंद है।", "यह बुरा है।"],
]
PIECES = [*"ab AB12.!?…。\"'”)(\n\r\t-", "Mr.", " . ", "''", "-rrb-", "U.S.", "\u0301", "\u200d"]
awkward_text = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=60).map("".join)


@pytest.mark.parametrize("sentences", CASES)
def test_splits_running_text(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_splits_chinese_after_its_closing_quotes():
    assert split_sentences("他说：「下雨了。」我们回家！") == ["他说：「下雨了。」", "我们回家！"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_wrapped_lines_are_not_sentences_but_headings_and_items_are(line_end):
    first = "The new ferry between Port Ansel and the Isle of Wren began to carry cars on Monday."
    second = "Mayor Odile Brandt and Captain Ruiz Ortega were the first people to go aboard it."
    text = f"Ferry returns\n{textwrap.fill(f'{first} {second}', 40)}\n\nFares\n- Cars\n- Bikes\n"
    found = [" ".join(each.split()) for each in split_sentences(text.replace("\n", line_end))]
    assert found == ["Ferry returns", first, second, "Fares", "- Cars", "- Bikes"]


@settings(max_examples=int(os.environ.get("HLBENCH_FUZZ_EXAMPLES", "300")))
@given(awkward_text)
def test_fuzz_words_and_sentences_tile_any_text(text):
    document = Document("", text)
    for spans in (document.word_offsets.tolist(), document.sentences):
        assert all(0 <= start < end <= len(text) for start, end in spans)
        assert all(earlier[1] <= later[0] for earlier, later in pairwise(spans))
    assert [w for words in document.sentence_words for w in words] == [*range(len(document.words))]
    assert list(filter(str.isalnum, "".join(document.words))) == list(filter(str.isalnum, text))
    assert "".join("".join(split_sentences(text)).split()) == "".join(text.split())
