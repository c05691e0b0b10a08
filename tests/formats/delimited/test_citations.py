"""One record over several tagged lines."""

import pytest
from tables import batches, cells

import fenlei
from fenlei.core.errors import InputError
from fenlei.formats import streams

EXPORTS = {
    "a.ris": "Provider: a database\n\nTY  - JOUR\nTI  - Water\nAB  - Pipes burst\nin winter.\nKW  - ice\nKW  - pipes\n"
    "ER  - \n\nLink to the full text\nTY  - BOOK\nT1  - Noise\n",
    "savedrecs.txt": "FN Export\nVR 1.0\nPT J\nAU Li, A\n   Wu, B\nTI Water\nAB Pipes burst\n   in winter.\n"
    "DE ice; pipes\nID FROST\nER\n\nEF\n\ufeffFN Export\nVR 1.0\nPT J\nTI Noise\nER\n\nEF",
    "refworks.txt": "RT Journal Article\nT1 Water\nK1 ice; pipes\nAB Pipes burst in winter.\nRT Thesis\nT1 Noise\nLK\n",
    "a.enw": "%0 Journal Article\n%T Water\n%K ice\npipes\n%X Pipes burst\nin winter.\n\n%0 Thesis\n%T Noise\n",
    "noteexpress.txt": "{Reference Type}: Journal Article\n{Title}: Water\n{Keywords}: ice; pipes\n"
    "{Abstract}: Pipes burst in winter.\n\n{Reference Type}: Thesis\n{Title}: Noise\n",
    "cnki.txt": "SrcDatabase-来源库: 期刊\nTitle-题名:  Water\nKeyword-关键词: ice; pipes\n"
    "Summary-摘要: Pipes burst in winter.\n\nSrcDatabase-来源库: 硕士\nTitle-题名: Noise\n",
    "a.nbib": "PMID- 1\nTI  - Water\nAB  - Pipes burst\n      in winter.\nOT  - ice\nOT  - pipes\n"
    "\nPMID- 2\nTI  - Noise\n",
}


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", EXPORTS)
def test_every_style_gives_the_same_texts(save, name, end):
    assert [row[:3] for row in cells(save(EXPORTS[name].replace("\n", end), name))] == [
        ("title", "abstract", "keywords"),
        ("Water", "Pipes burst in winter.", "ice; pipes"),
        ("Noise", None, None),
    ]


def test_other_fields_go_by_their_tags(save):
    header, first, _ = cells(save(EXPORTS["savedrecs.txt"], "a.txt"))
    assert dict(zip(header[3:], first[3:], strict=True)) == {"PT": "J", "AU": "Li, A; Wu, B", "keywords_plus": "FROST"}


def test_records_across_blocks(save, monkeypatch):
    monkeypatch.setattr(streams, "BATCH_BYTES", 300)
    assert [row[0] for row in cells(save(EXPORTS["a.enw"] * 40, "a.enw"))[1:]] == ["Water", "Noise"] * 40


def test_records_are_classified_and_learned_from(samples):
    folder = samples / "tagged-records"
    model = fenlei.train(folder / "train.csv")
    assert len(model.predict(folder / "savedrecs.txt")) == 12
    assert model.predict(folder / "refworks.txt").predicted == ["2", "0", "2"]
    assert fenlei.train(folder / "savedrecs.txt", label="SC").classes == ("交通", "供水", "噪声")


def test_lines_that_only_start_like_tags(save):
    assert len(cells(save("RT @a: rain again\nRT @b: sun at last\nAB testing is dull\n", "a.txt"))) == 4
    assert cells(save("PT\tbom dia a todos\nTI\tselam alekum\nPT\tboa noite\n", "a.txt"))[0] == ("label", "text")
    with pytest.raises(InputError, match="no tagged records"):
        cells(save("<html>Please sign in</html>\n", "a.ris"))


def test_web_of_science_as_a_table(save):
    (records,) = batches(save("PT\tTI\tAB\tSC\tUT\n" + "J\tWater\tPipes burst.\tEngineering\tWOS:1\t\n" * 3, "a.txt"))
    assert records.roles == {"TI": "text", "AB": "text", "UT": "id"}
