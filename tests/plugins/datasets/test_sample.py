from hlbench_plugins.datasets.sample import Sample


def test_every_document_has_an_abstract_and_spans_of_whole_words():
    examples = list(Sample().examples(None))
    assert len({example.document.id for example in examples}) == len(examples) >= 30
    for example in examples:
        document = example.document
        assert 150 <= len(document.words) <= 450, document.id
        assert 2 <= len(example.references[0]) <= 4, document.id
        assert not {"⟦", "⟧"} & set(document.text)
        assert len(example.spans) >= 2
        for span in example.spans:
            words = document.words_in(span)
            assert document.span(words.start, words.stop) == span, document.text_of(span)


def test_spans_cover_the_marked_text():
    [ferry] = (e for e in Sample().examples(None) if e.document.id == "news-ferry")
    assert ferry.document.text_of(ferry.spans[1]) == "a crack in its propeller shaft"
