"""Common words in code and prose that are also names, or an initial plus a name (Paul Rice gives `price`).

Name masking leaves these words alone unless the text around them shows that they are used as a name.
"""

_WORDS = """
    able add admin all and ans any arr array art ash back ball bar base bell best bill bin black block blue bond book
    bool box branch brown byte call can candidate car card case cell chain chan char chart child city class close code
    col core cos count cross dash data date day del demo den der dev dir doc dot due early else end extra fang far field
    file fine first flag float flow for frame free front gen get good grant gray green grey guard hall hand hash head
    her high him his hope index int item jan job jun key king lam land lane large last law lead left len let light line
    link list little lock log long love low main man map march mark marks match max may mean min mod mon more name
    net new next node north not now num old one open order out page park part pass pat path per person pin ping plain
    point pool pop port pos post pow power price print queue range rank rate raw ray read ready red ref res rest ret
    rich right ring root round row run rust said same sample scale score seed self sell send session set share sharp
    shift short sign sin slice small son sort span spring stack start state step still stone store str string strong sub
    sum sun swift table tag tan task test text than that the then this time token top total train tree true try type
    unit unnamed user val value van var von walk wall war was way web week well west when white will win with word work
    year you young
"""

ORDINARY_WORDS = frozenset(_WORDS.split())
