from hypothesis import strategies as st

_PIECES = [
    *(
        "silk",
        "Web",
        "a.b",
        "蜘蛛",
        "паук",
        "é",
        "1",
        "_",
        "C++",
        "--force",
        "OR",
        "AND",
        "http://",
        "\ud800",
        "\0",
    ),
    *(
        "site:",
        "filetype:",
        "intitle:",
        "inurl:",
        "lang:",
        "before:",
        "after:",
        "link:",
        "category:",
        "2024",
        "0001",
    ),
    *" \"'()+-*:/\\?~^[]{}<>|&!%#.“”",
    *[" "] * 8,
]
queries = st.lists(st.sampled_from(_PIECES), max_size=30).map("".join) | st.text(max_size=60)
