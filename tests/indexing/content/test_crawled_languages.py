import pytest

from tests.web import hub, page

TEXTS = {
    "en": "The weavers were running to the cafe with a naïve plan.",
    "de": "Die Häuser der Spinnen stehen an der Straße.",
    "fr": "Les araignées et les chevaux de l'éleveur mangeaient à l'hôtel.",
    "es": "Las canciones de los niños.",
    "it": "I ragni dell'albero tessono.",
    "pt": "As aranhas e as informações.",
    "nl": "De boeken over vlinders.",
    "sv": "Spindlarna väver.",
    "pl": "Rozmowa o pająkach w Łodzi.",
    "tr": "İstanbul örümcekleri ve IŞIK.",
    "el": "Οι αράχνες υφαίνουν.",
    "ru": "Пауки плетут паутину под ёлкой.",
    "ja": "女郎蜘蛛は東京でパッケージマネージャを使います。",
    "zh": "我们用C++编写搜索引擎和网络爬虫。",
    "ko": "거미는 거미줄을 만듭니다.",
    "th": "แมงมุมชักใยในสวน",
    "ar": "تَنْسِجُ العناكب الشبكات في الحديقة.",
    "he": "הָעַכָּבִישׁ טווה קוּרִים בגינה.",
}
QUERIES = {
    "en": ["weaver", "runs", "café", "naive"],
    "de": ["Haus", "Spinne", "Haeuser", "Hauser", "strasse"],
    "fr": ["araignée", "araignees", "araignee", "cheval", "éleveurs", "hotel"],
    "es": ["canción", "cancion", "ninos"],
    "it": ["ragno", "alberi"],
    "pt": ["aranha", "informacoes", "informação"],
    "nl": ["boek"],
    "sv": ["spindlar"],
    "pl": ["pająk", "lodzi"],
    "tr": ["istanbul", "örümcek", "ışık"],
    "el": ["αραχνη", "ΑΡΑΧΝΕΣ"],
    "ru": ["паук", "паутина", "елка"],
    "ja": ["蜘蛛", "東京", "パッケージ", "ﾊﾟｯｹｰｼﾞ"],
    "zh": ["搜索引擎", "爬虫", "虫"],
    "ko": ["거미줄"],
    "th": ["แมงมุม"],
    "ar": ["تنسج", "عناكب", "شبكة"],
    "he": ["קורים", "העכביש"],
}


@pytest.fixture(scope="module")
def silk(module_silk, module_web):
    pages = {f"/{code}": page("Text", text, lang=code) for code, text in TEXTS.items()}
    module_silk.crawl(module_web(hub({**pages, "/c": page("C", "C is small. Learn C.", lang="en")})).url)
    return module_silk


@pytest.mark.parametrize(("code", "query"), [(code, query) for code in QUERIES for query in QUERIES[code]])
def test_another_form_of_a_word_finds_its_page(silk, code, query):
    assert silk.found(query, correct=False) == [f"/{code}"]


def test_a_symbol_on_a_chinese_page_beats_the_bare_letter(silk):
    assert silk.found("C++")[0] == "/zh"
