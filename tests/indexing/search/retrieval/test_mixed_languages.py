from indexing.store.analysis import STEMMERS


def test_a_stray_word_in_another_languages_page_does_not_outrank_the_pages_about_it(silk):
    english = [{"id": f"en{n}", "language": "en", "text": f"firewall firewall rule{n}"} for n in range(20)]
    german = [{"id": f"de{n}", "language": "de", "text": f"Regel{n} und Netz"} for n in range(20)]
    silk.load(*english, *german, {"id": "stray", "language": "de", "text": "firewall und Netz"})
    assert silk.found("firewall", size=30)[-1] == "/id-stray"


def test_a_query_over_every_language_is_within_the_engines_limits(silk):
    silk.load(*({"id": code, "language": code, "text": f"silk {code}"} for code in STEMMERS))
    for length in (2, 3, 5, 7, 8, 20, 48):
        assert silk.search(" ".join(["silk", *(f"word{n}" for n in range(length - 1))])).total == len(STEMMERS)
